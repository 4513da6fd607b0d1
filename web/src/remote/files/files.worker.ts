// Answers the URLs of sealed files with bytes from the tab that made them. It keeps nothing between requests, so the
// browser may stop it whenever it is idle.
import { claim, type FetchRequest, type Head, type Piece, tabLock, urlPrefix } from "./protocol";

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

declare const self: {
  clients: { claim(): Promise<void>; matchAll(options: { includeUncontrolled: true }): Promise<Pick<Worker, "postMessage">[]> };
  onmessage(event: ExtendableEvent & { data: unknown }): void;
  onfetch(event: Event & { request: Request; respondWith(response: Promise<Response> | Response): void }): void;
};

/** Never a script, a style or a worker. */
const destinations = ["", "image", "audio", "video", "iframe", "document", "embed", "object"];

self.onmessage = (event) => {
  if (event.data === claim) event.waitUntil(self.clients.claim());
};

self.onfetch = (event) => {
  const { request } = event;
  if (!request.url.startsWith(location.origin + urlPrefix)) return;
  event.respondWith(destinations.includes(request.destination) ? respond(request) : Response.error());
};

async function respond(request: Request): Promise<Response> {
  const path = new URL(request.url).pathname;
  const message: FetchRequest = { path, range: request.headers.get("Range"), lock: crypto.randomUUID() };
  const ended = new AbortController();
  await hold(message.lock, ended.signal);

  let onReply: (message: unknown) => void;
  let failed = false;
  const next = <Message>() => new Promise<Message | "failed">((resolve) => (onReply = resolve as typeof onReply));
  const firstReply = next<Head>();
  const [tabId = ""] = path.slice(urlPrefix.length).split("/");
  // A failure may come between two pulls, when nothing awaits a reply.
  const fail = () => {
    failed = true;
    onReply("failed");
  };
  navigator.locks.request(tabLock(tabId), { mode: "shared", signal: ended.signal }, fail).catch(() => undefined);

  let owner: MessagePort | undefined;
  for (const tab of await self.clients.matchAll({ includeUncontrolled: true })) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => {
      owner = port1;
      if (data === "failed") fail();
      else onReply(data);
    };
    ended.signal.addEventListener("abort", () => port1.close());
    tab.postMessage(message, [port2]);
  }
  const head = await firstReply;
  if (head === "failed" || head.status >= 400) {
    ended.abort();
    return head === "failed"
      ? new Response("This URL has expired. Open the file again.", { status: 404 })
      : new Response("", head);
  }

  const pull = async (body: ReadableStreamDefaultController<Uint8Array>) => {
    owner?.postMessage("pull");
    const piece = failed ? "failed" : await next<Piece>();
    if (piece instanceof Uint8Array) return body.enqueue(piece);
    if (piece === "end") body.close();
    else body.error(new Error("The file could not be read to its end."));
    ended.abort();
  };
  return new Response(new ReadableStream({ pull, cancel: () => ended.abort() }, { highWaterMark: 0 }), head);
}

function hold(lock: string, until: AbortSignal): Promise<void> {
  return new Promise((held) => {
    void navigator.locks.request(lock, () => {
      held();
      return new Promise((release) => until.addEventListener("abort", release));
    });
  });
}
