import { mkdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

/** Imports a conversation of Claude Code's in which the user and the agent say these in turn. */
async function imported(world: World, texts: string[]): Promise<string> {
  const { home, project } = world.stage;
  const sessionId = crypto.randomUUID();
  const uuids = texts.map(() => crypto.randomUUID());
  const lines = texts.map((text, i) => {
    const message =
      i % 2
        ? { role: "assistant", id: `msg_${i}`, model: "scripted", content: [{ type: "text", text }] }
        : { role: "user", content: text };
    const place = { uuid: uuids[i], parentUuid: uuids[i - 1] ?? null, isSidechain: false, sessionId, cwd: project };
    return `${JSON.stringify({ type: message.role, message, timestamp: new Date(), ...place })}\n`;
  });
  const folder = `${home}/.claude/projects/${project.replace(/[^A-Za-z0-9]/g, "-")}`;
  await mkdir(folder, { recursive: true });
  await writeFile(`${folder}/${sessionId}.jsonl`, lines.join(""));
  await world.call("project.add", { directory: project });
  const { session } = await world.call("session.import", {
    projectDirectory: project,
    agent: "AGENT_CLAUDE",
    threadId: sessionId,
  });
  return session?.id ?? "";
}

test("hostile Markdown stays text", { tag: "@phone" }, async ({ page, world }) => {
  const icon = await readFile(resolve(import.meta.dirname, "../public/icon-192.png"));
  await world.write("art/a b.png", icon);
  const fetched: string[] = [];
  // Even unrouted, it would reach only this world's gateway.
  const host = `images.localhost:${new URL((await world.up()).url).port}`;
  await page.route(/^https:/, (route) => {
    fetched.push(route.request().url());
    return route.fulfill({ body: icon, contentType: "image/png" });
  });
  const html = `<script>document.title = "owned"</script>`;
  const text = [
    html,
    `Inline <img src=x onerror="document.title = 'owned'"> and &lt;b&gt; &amp; more.`,
    "[script](javascript:alert(1)) [data](data:text/html,x) [file](file:///etc/passwd) [host](//evil.invalid) [up](../up) [root](/etc/passwd)",
    `[web](https://example.invalid/a?b=c) [near](./src/../src/a.ts#L7) [whole](${world.path("src/b.ts")}:12:3) \`src/c.ts:4\``,
    `![tracker](https://${host}/secret.png) ![outside](/etc/passwd) ![icon](art/a%20b.png)`,
    `- [x] ${"wide".repeat(60)}`,
    `${">".repeat(200)} deep`,
  ].join("\n\n");
  await world.visit(page, `/s/${await imported(world, ["<b>Hello</b>", text])}`);

  const timeline = page.getByRole("region", { name: "Timeline" });
  await expect(timeline).toContainText(
    `<b>Hello</b>${html}Inline <img src=x onerror="document.title = 'owned'"> and <b> & more.`,
  );
  expect(
    await timeline.getByRole("link").evaluateAll((links) => links.map((link) => (link as HTMLAnchorElement).search)),
  ).toEqual([
    `?pane=read&url=${encodeURIComponent("https://example.invalid/a?b=c")}`,
    "?pane=files&path=src%2Fa.ts&line=7",
    "?pane=files&path=src%2Fb.ts&line=12",
    "?pane=files&path=src%2Fc.ts&line=4",
  ]);
  await expect(timeline.getByRole("img", { name: "icon" })).toHaveJSProperty("naturalWidth", 192);
  await expect(timeline.locator("img, script")).toHaveCount(1);
  await checkScreen(page, "timeline-hostile");
  expect(fetched).toEqual([]);
  await timeline.getByRole("button", { name: `Load image from ${host}` }).click();
  await expect(timeline.getByRole("img", { name: "tracker" })).toHaveJSProperty("naturalWidth", 192);
  expect(fetched).toEqual([`https://${host}/secret.png`]);
});

test("a long session pages both ways, and stays put while rows arrive", async ({ page, world }) => {
  const texts = Array.from({ length: 360 }, (_, i) => `Row ${i}.${"\n\nMore.".repeat(i % 2 && i % 5)}`);
  const id = await imported(world, texts);
  const timeline = page.getByRole("region", { name: "Timeline" });
  const row = (number: number) => timeline.getByText(`Row ${number}.`, { exact: true });
  const top = async (number: number) => (await row(number).boundingBox())?.y;
  const scrollTo = (to: number) => timeline.evaluate((scroller, to) => scroller.scrollTo(0, to), to);
  const toEnd = page.getByRole("button", { name: "Go to the end" });
  await world.visit(page, `/s/${id}`);
  await expect(row(359)).toBeInViewport();
  expect(await timeline.getByRole("article").count()).toBeLessThan(60);

  // With the outbox frozen, the page before cannot arrive until the reader's place is known.
  await world.signal("outbox", "SIGSTOP");
  let place: number | undefined;
  try {
    await scrollTo(0);
    await expect(row(260)).toBeInViewport();
    place = await top(260);
  } finally {
    await world.signal("outbox", "SIGCONT");
  }
  await expect(row(259)).toBeAttached();
  await expect.poll(() => top(260)).toBeCloseTo(place ?? 0, -0.5);

  const height = () => timeline.evaluate((scroller) => scroller.scrollHeight);
  const before = await height();
  const lines = "line\n\n".repeat(60);
  await world.send(id, { preface: lines, command: "echo between" }, { text: `Streaming ${lines}`, gate: "rest", pace: 5e6 });
  await expect.poll(height).toBeGreaterThan(before + 150);
  await checkScreen(page, "timeline-away");
  expect(await top(260)).toBeCloseTo(place ?? 0, -0.5);
  await toEnd.click();
  await expect(timeline.getByText("Streaming", { exact: true })).toBeInViewport();
  await world.open("rest");
  await expect(timeline.getByText("Finished")).toBeInViewport();
  await expect(toEnd).toBeHidden();

  const { hits } = await world.call("session.search", { query: '"Row 120"' });
  await world.visit(page, `/s/${id}?row=${hits[0]?.rowId}`);
  await expect(row(120)).toBeInViewport();
  await expect(timeline.locator("[aria-current]")).toHaveText("Row 120.");
  const reach = async (offset: number, end: ReturnType<typeof row>) =>
    expect(async () => {
      await scrollTo(offset);
      expect(await end.isVisible()).toBe(true);
    }).toPass({ intervals: [50], timeout: 45_000 });
  await reach(0, row(0));
  await reach(1e6, timeline.getByText("Finished"));
});
