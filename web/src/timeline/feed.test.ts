import { expect, test } from "vitest";
import type { Row, WatchRowsResponse } from "../api/generated";
import { disconnected } from "../api/transport";
import { advance, fakeMesh, refusal } from "../testing/mesh";
import { row } from "../testing/samples";
import { Feed } from "./feed";
import { changed } from "./row";

const pageSize = 3;
const frameMs = 20;

const said = (position: number, text = "", seq = position): Row =>
  row({ id: `r${position}`, position, seq, agentMessage: { text } });

/** Opens a feed on a timeline whose rows have the positions 1 to `length`. */
async function open(length: number) {
  const stored = Array.from({ length }, (_, i) => said(i + 1));
  let delivery = Promise.resolve();
  const mesh = fakeMesh({
    "timeline.getRow": ({ rowId }) => {
      const found = stored.find(({ id }) => id === rowId);
      if (!found) throw refusal("ROW_NOT_FOUND");
      return { row: found, threadId: "" };
    },
    "timeline.list": async ({ pageToken, fromPosition }) => {
      const rows = fromPosition
        ? stored.filter(({ position }) => position >= fromPosition).slice(0, pageSize)
        : stored.filter(({ position }) => !pageToken || position < Number(pageToken)).slice(-pageSize);
      const first = rows[0]?.position ?? 1;
      const page = { rows, seq: stored.length, nextPageToken: first > 1 ? `${first}` : "" };
      await delivery;
      return page;
    },
  });
  const feed = new Feed({ appSessionId: "session", threadId: "" }, new AbortController().signal);
  feed.start();
  await advance();
  const view = () => feed.store.getState().view;
  return {
    feed,
    mesh,
    stored,
    view,
    positions: () => view()?.rows.map(({ position }) => position),
    async change(change: WatchRowsResponse) {
      mesh.latest("timeline.watch").send(change);
      await advance(frameMs);
    },
    /** Keeps pages on their way, already read, until the returned function is called. */
    delayPages() {
      const { promise, resolve } = Promise.withResolvers<void>();
      delivery = promise;
      return async () => {
        resolve();
        await advance();
      };
    },
  };
}

test("it opens at the newest page, and pages back to the start", async () => {
  const { feed, view, positions } = await open(7);
  expect(positions()).toEqual([5, 6, 7]);
  expect(view()).toMatchObject({ epoch: 1, hasOlder: true, hasNewer: false, prepended: false });
  feed.loadOlder();
  feed.loadOlder(); // Every scroll event asks.
  await advance();
  expect(positions()).toEqual([2, 3, 4, 5, 6, 7]);
  feed.loadOlder();
  await advance();
  expect(positions()).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(view()).toMatchObject({ epoch: 1, hasOlder: false, prepended: true });
});

test("it shows new rows, appended text and removals", async () => {
  const { view, positions, change } = await open(2);
  await change({ seq: 3, upsert: said(3, "Hel") });
  await change({ seq: 4, append: { rowId: "r3", text: "lo" } });
  await change({ seq: 5, remove: { rowId: "r1" } });
  expect(positions()).toEqual([2, 3]);
  expect(view()?.rows[1]?.agentMessage?.text).toBe("Hello");
});

test("a change to a row before the loaded range shows once the range reaches it", async () => {
  const { feed, view, positions, change } = await open(6);
  await change({ seq: 7, upsert: said(1, "Changed", 7) });
  expect(positions()).toEqual([4, 5, 6]);
  feed.loadOlder();
  await advance();
  expect(view()?.rows[0]?.agentMessage?.text).toBe("Changed");
});

test("a page that was on its way does not bring back a removed row", async () => {
  const { feed, positions, change, delayPages } = await open(6);
  const deliver = delayPages();
  feed.loadOlder();
  await advance();
  await change({ seq: 7, remove: { rowId: "r2" } });
  await deliver();
  expect(positions()).toEqual([1, 3, 4, 5, 6]);
});

test("text that is appended to a row while its page is on its way is not lost", async () => {
  const { feed, stored, view, change, delayPages } = await open(6);
  stored[0] = said(1, "One two", 8);
  const deliver = delayPages();
  feed.loadOlder();
  await advance();
  await change({ seq: 8, append: { rowId: "r1", text: " two" } });
  await change({ seq: 9, append: { rowId: "r1", text: " three" } });
  await deliver();
  await change({ seq: 10, append: { rowId: "r1", text: " four" } });
  expect(view()?.rows[0]?.agentMessage?.text).toBe("One two three four");
});

test("a revealed row opens a range of its own, which grows until it joins the newest", async () => {
  const { feed, view, positions, change } = await open(12);
  feed.reveal("r5");
  await advance();
  await change({ seq: 13, upsert: said(13) });
  expect(positions()).toEqual([2, 3, 4, 5, 6, 7]);
  expect(view()).toMatchObject({ epoch: 2, anchor: "r5", hasOlder: true, hasNewer: true });
  feed.loadNewer();
  await advance();
  expect(positions()).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]);
  expect(view()).toMatchObject({ epoch: 2, hasNewer: false });
  feed.showNewest();
  await advance();
  expect(positions()).toEqual([10, 11, 12, 13]);
});

test("revealing a row that has gone leaves the view", async () => {
  const { feed, view } = await open(5);
  const before = view();
  feed.reveal("gone");
  await advance();
  expect(feed.store.getState()).toEqual({ view: before });
});

test("after a break it watches from the last change that it got", async () => {
  const { mesh, change } = await open(2);
  await change({ seq: 9, upsert: said(3) });
  mesh.latest("timeline.watch").fail(disconnected());
  await advance(1000);
  expect(mesh.opened("timeline.watch").map(({ params }) => params.afterSeq)).toEqual([2, 9]);
});

test("it starts anew when the computer has gone back to a backup", async () => {
  const { mesh, stored, view, positions } = await open(5);
  stored.length = 2;
  mesh.latest("timeline.watch").fail(refusal("SEQ_AHEAD"));
  await advance();
  expect([positions(), view()?.epoch, mesh.latest("timeline.watch").params.afterSeq]).toEqual([[1, 2], 2, 2]);
});

test("it reports any other refusal", async () => {
  const { feed, mesh } = await open(1);
  mesh.latest("timeline.watch").fail(refusal("SESSION_DELETED"));
  await advance();
  expect(feed.store.getState().error).toMatchObject({ reason: "SESSION_DELETED" });
});

const append = { rowId: "r1", text: "b" };
test.each<[string, Row | undefined, WatchRowsResponse, Row | undefined]>([
  ["an upsert replaces the row", said(1, "a"), { seq: 2, upsert: said(1, "z", 2) }, said(1, "z", 2)],
  ["an append extends a message", said(1, "a"), { seq: 2, append }, said(1, "ab", 2)],
  [
    "an append extends reasoning",
    row({ reasoning: { text: "a" } }),
    { seq: 2, append },
    row({ seq: 2, reasoning: { text: "ab" } }),
  ],
  ["an append that the row has is skipped", said(1, "ab", 2), { seq: 2, append }, said(1, "ab", 2)],
  ["an append does not bring back a removed row", undefined, { seq: 2, append }, undefined],
  ["a removal removes it", said(1), { seq: 2, remove: { rowId: "r1" } }, undefined],
])("%s", (_, before, change, after) => expect(changed(before, change)).toEqual(after));
