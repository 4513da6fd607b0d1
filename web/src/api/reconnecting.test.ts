import { describe, expect, test, vi } from "vitest";
import { advance, fakeMesh, refusal } from "../testing/mesh";
import { allPages, follow } from "./client";
import { LocalTransport } from "./local";
import { backoffMs, retryTransient } from "./retry";
import { disconnected, isTransient, RpcError } from "./transport";

interface Sent {
  id?: number;
  method: string;
  params?: unknown;
  idempotencyKey?: string;
}

/** Starts a transport on WebSockets that the test opens, answers and closes. */
async function dial({ pingStatus = 200 } = {}) {
  const sockets: FakeSocket[] = [];
  class FakeSocket {
    static readonly OPEN = 1;
    readyState = 0;
    readonly sent: Sent[] = [];
    onopen = () => {};
    onclose = () => {};
    onmessage = (_: { data: string }) => {};

    constructor(
      _url: string,
      readonly protocols: string[],
    ) {
      sockets.push(this);
    }
    send(text: string) {
      const message = JSON.parse(text) as Sent;
      if (message.method !== "rpc.ping") this.sent.push(message);
    }
    close() {
      this.readyState = 3;
    }
    async open() {
      this.readyState = 1;
      this.onopen();
      await advance();
    }
    async drop() {
      this.onclose();
      await advance(100); // Long enough for the next dial.
    }
    async receive(message: object) {
      this.onmessage({ data: JSON.stringify(message) });
      await advance();
    }
    reply(outcome: object) {
      return this.receive({ id: this.sent.at(-1)?.id, ...outcome });
    }
  }
  vi.stubGlobal("WebSocket", FakeSocket);
  vi.stubGlobal("fetch", async () => new Response("", { status: pingStatus }));
  localStorage.setItem("homebase.token", "first");
  const transport = new LocalTransport();
  await advance();
  return { transport, sockets, socket: () => sockets.at(-1) as FakeSocket };
}

describe("a call", () => {
  test("waits for the link, and gets its own reply", async () => {
    const { transport, socket } = await dial();
    const first = transport.call("session.get", { appSessionId: "1" });
    const second = transport.call("session.get", { appSessionId: "2" });
    await socket().open();
    for (const { id, params } of socket().sent.toReversed()) await socket().receive({ id, result: params });
    expect(await Promise.all([first, second])).toEqual([{ appSessionId: "1" }, { appSessionId: "2" }]);
  });

  test("is repeated after a break, under the same idempotency key", async () => {
    const { transport, sockets, socket } = await dial();
    await socket().open();
    const call = transport.call("outbox.submit", { text: "Go" });
    await advance();
    await socket().drop();
    await socket().open();
    await socket().reply({ result: "stored" });
    expect(await call).toBe("stored");
    const keys = sockets.flatMap(({ sent }) => sent.map(({ idempotencyKey }) => idempotencyKey));
    expect(keys).toEqual([expect.any(String), keys[0]]);
  });

  test.each([
    { error: "busy", code: -32013, attempts: 3 },
    { error: "a conflict", code: -32003, attempts: 1 },
  ])("that is answered with $error is made $attempts times", async ({ code, attempts }) => {
    const { transport, socket } = await dial();
    await socket().open();
    const outcome = transport.call("outbox.submit", {}).catch((error: RpcError) => error.code);
    for (let i = 0; i < 5; i++) {
      await advance(500);
      await socket().reply({ error: { code, message: "No." } });
    }
    expect(await outcome).toBe(code);
    expect(socket().sent).toHaveLength(attempts);
  });
});

test("an aborted stream is cancelled, and gets no more items", async () => {
  const { transport, socket } = await dial();
  await socket().open();
  const items: unknown[] = [];
  const stop = new AbortController();
  const outcome = transport.stream("session.watch", {}, (item) => items.push(item), stop.signal).catch(() => "aborted");
  await advance();
  const id = socket().sent[0]?.id;
  await socket().receive({ params: { id, item: "before" } });
  stop.abort();
  await socket().receive({ params: { id, item: "after" } });
  expect([await outcome, items]).toEqual(["aborted", ["before"]]);
  expect(socket().sent.at(-1)).toMatchObject({ method: "rpc.cancel", params: { id } });
});

describe("the link", () => {
  test("shows as lost while pings go unanswered, and is redialled only much later", async () => {
    const { transport, sockets, socket } = await dial();
    await socket().open();
    await advance(2000);
    expect(transport.state()).toBe("offline");
    await socket().receive({ id: 1, result: {} });
    expect([transport.state(), sockets.length]).toEqual(["online", 1]);
    await advance(10_000);
    expect([transport.state(), sockets.length]).toEqual(["offline", 2]);
  });

  test("is signed out once its token is refused, until another tab stores a new one", async () => {
    const { transport, sockets, socket } = await dial({ pingStatus: 401 });
    await socket().drop();
    await advance(10_000);
    expect([transport.state(), sockets.length]).toEqual(["signedOut", 1]);
    localStorage.setItem("homebase.token", "second");
    await advance(2000);
    await socket().open();
    expect([transport.state(), socket().protocols]).toEqual(["online", ["homebase", "second"]]);
  });
});

test.each([
  [-32009, false],
  [-32010, true],
  [-32014, true],
  [-32015, false],
])("an error with code %d is transient: %s", (code, transient) => {
  expect(isTransient(new RpcError({ code, message: "" }))).toBe(transient);
});

test.each([
  { failures: 0, random: 0, ms: 50 },
  { failures: 3, random: 0, ms: 400 },
  { failures: 3, random: 1, ms: 800 },
  { failures: 5000, random: 1, ms: 10_000 },
])("the backoff after $failures failures, with jitter $random, is $ms ms", ({ failures, random, ms }) => {
  vi.spyOn(Math, "random").mockReturnValue(random);
  expect(backoffMs(failures)).toBe(ms);
});

describe("retryTransient", () => {
  test("repeats until an attempt fails for good", async () => {
    const final = refusal("QUEUE_FULL");
    const attempt = vi.fn().mockRejectedValueOnce(disconnected()).mockRejectedValueOnce(disconnected()).mockRejectedValue(final);
    const outcome = retryTransient(attempt).catch((error) => error);
    await advance(10_000);
    expect(await outcome).toBe(final);
    expect(attempt).toHaveBeenCalledTimes(3);
  });

  test("stops when its signal aborts", async () => {
    const stop = new AbortController();
    const attempt = vi.fn().mockRejectedValue(disconnected());
    const outcome = retryTransient(attempt, stop.signal).catch((error) => error);
    stop.abort("left");
    await advance(10_000);
    expect(await outcome).toBe("left");
    expect(attempt).toHaveBeenCalledTimes(1);
  });
});

test("follow reopens a broken stream with new parameters, and rejects with a refusal", async () => {
  const mesh = fakeMesh();
  let afterSeq = 0;
  const onItem = ({ seq }: { seq: number }) => {
    afterSeq = seq;
  };
  const outcome = follow("timeline.watch", () => ({ afterSeq }), onItem, new AbortController().signal).catch((error) => error);
  mesh.latest("timeline.watch").send({ seq: 7 });
  mesh.latest("timeline.watch").fail(disconnected());
  await advance(1000);
  mesh.latest("timeline.watch").fail(refusal("SESSION_DELETED"));
  expect(await outcome).toMatchObject({ reason: "SESSION_DELETED" });
  expect(mesh.opened("timeline.watch").map(({ params }) => params)).toEqual([{ afterSeq: 0 }, { afterSeq: 7 }]);
});

test("allPages follows the tokens to the last page", async () => {
  const next: Record<string, string> = { "": "b", b: "c", c: "" };
  const pages = await allPages(async (token) => ({ token, nextPageToken: next[token] ?? "" }));
  expect(pages.map(({ token }) => token)).toEqual(["", "b", "c"]);
});
