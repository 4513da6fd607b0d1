import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import type { Row } from "../src/api/generated";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

const full = "PERMISSION_MODE_FULL";

/** Opens the output of a session's latest row that passes a test, and returns that row. */
async function openOutput(page: Page, world: World, appSessionId: string, wanted: (row: Row) => unknown): Promise<Row> {
  const find = async () => (await world.call("timeline.list", { appSessionId })).rows.findLast(wanted);
  await expect.poll(find).toBeDefined();
  const row = (await find()) as Row;
  await world.visit(page, `/s/${appSessionId}?pane=output&output=${encodeURIComponent(row.id)}`);
  return row;
}

function parts(page: Page) {
  const pane = page.getByRole("region", { name: "Pane" });
  return { pane, log: pane.getByRole("log"), button: (name: string) => pane.getByRole("button", { name, exact: true }) };
}

/** Returns the lines that are on the screen, and all that are in the page. */
function lines(log: Locator): Promise<{ seen: string[]; held: string[] }> {
  return log.evaluate((view) => {
    const frame = view.getBoundingClientRect();
    const [seen, held]: [string[], string[]] = [[], []];
    for (const block of view.querySelectorAll("pre")) {
      const { top, height } = block.getBoundingClientRect();
      const texts = block.textContent.replace(/\n$/, "").split("\n");
      held.push(...texts);
      const middle = (i: number) => top + ((i + 0.5) * height) / texts.length;
      seen.push(...texts.filter((_, i) => middle(i) > frame.top && middle(i) < frame.bottom));
    }
    return { seen, held };
  });
}

async function search(pane: Locator, query: string): Promise<void> {
  await pane.getByRole("searchbox").fill(query);
  await pane.getByRole("searchbox").press("Enter");
}

const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");

async function download(page: Page): Promise<Buffer> {
  await parts(page).button("Copy or download").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "Download" }).click()]);
  return readFile(await saved.path());
}

test("a long failing command can be read, searched and downloaded @phone", async ({ page, world, agent, context }) => {
  // Codex loses part of such a burst, but not every time. The limit makes a gap certain, and it takes the middle.
  const whole = agent === "AGENT_CLAUDE";
  if (!whole) world.stage.env.HOMEBASE_MAX_OUTPUT = "1200 KiB";
  const needle = whole ? 25_000 : 10_000;
  const printed = Array.from({ length: 50_000 }, (_, i) => `${i + 1} ünï 日本語 🙂 ${i + 1 === needle ? "Needle" : "passed"}`);
  printed.push("the real end");
  const text = `${printed.join("\n")}\n`;
  await world.write("log", text);
  const id = await world.session(agent, full);
  await world.play(id, { command: "cat log; sleep 0.5; exit 3" });
  await openOutput(page, world, id, (row) => row.command?.commandOutput?.artifact?.complete);
  const { pane, log, button } = parts(page);
  await expect(pane.getByText("Exit code 3")).toBeVisible();
  await button("Wrap lines").click();
  if (!whole) {
    await expect(pane.getByText(/could not be stored|may be missing/)).toBeVisible();
    // If Codex streamed less than the ends, they are all that was stored.
    const shown = pane.getByText("These are its start and end, as the agent kept them.");
    const offered = button("Show the start and end");
    await expect(shown.or(offered)).toBeVisible();
    if (await offered.isVisible()) await offered.click();
    await expect(shown).toBeVisible();
  }
  await expect.poll(async () => (await lines(log)).seen.at(-1)).toBe("the real end");
  await checkScreen(page, "output-end");

  // Each step scrolls by exactly 75 lines, whatever is added above or dropped below.
  let top = Number.parseInt((await lines(log)).seen[0] ?? "", 10);
  for (let step = 0; step < 24; step++) {
    await expect.poll(() => log.evaluate((view) => view.scrollTop)).toBeGreaterThanOrEqual(1500);
    await log.evaluate((view) => view.scrollBy(0, -75 * 19));
    top -= 75;
    const { seen, held } = await lines(log);
    expect(seen[0]).toBe(printed[top - 1]);
    const first = Number.parseInt(held[0] ?? "", 10) - 1;
    expect(held).toEqual(printed.slice(first, first + held.length));
  }
  await expect(log).not.toContainText("the real end");

  await button("Go to the start").click();
  await expect.poll(async () => (await lines(log)).seen[0]).toBe(printed[0]);
  await pane.getByRole("slider").fill("250");
  await expect.poll(async () => Number.parseInt((await lines(log)).seen[0] ?? "", 10)).toBeGreaterThan(7000);

  await button("Search the output").click();
  await search(pane, "needle");
  await expect(log.locator("mark")).toHaveText("Needle");
  await expect(log.locator("mark")).toBeInViewport();
  await expect(pane.getByText(`Line ${needle / 1000},000 · 1 of 1`)).toBeVisible();
  await checkScreen(page, "output-search");
  await button("Match case").click();
  await expect(pane.getByText("No matches")).toBeVisible();
  await button("Regular expression").click();
  await search(pane, "(");
  await expect(pane.getByRole("alert")).toBeVisible();
  await search(pane, "^4\\d+0 ");
  await expect(pane.getByText(/^Line 400 · 1 of [\d,]+$/)).toBeVisible();
  await button("Previous match").click();
  await expect(pane.getByText(whole ? "Line 49,990 · 1,110 of 1,110" : /· ([\d,]{3,}) of \1$/)).toBeVisible();
  await button("Next match").click();
  await expect(log.locator("mark")).toHaveText("400 ");

  const saved = await download(page);
  if (whole) expect(sha256(saved)).toBe(sha256(text));
  else expect(sha256(saved.subarray(-500_000))).toBe(sha256(Buffer.from(text).subarray(-500_000)));

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await button("Copy or download").click();
  await page.getByRole("menuitem", { name: "Copy the last 1 MiB" }).click();
  await expect(pane.getByText("Copied the last 1 MiB")).toBeVisible();
  const copied = (await page.evaluate(() => navigator.clipboard.readText())).trimEnd().split("\n");
  expect(copied[0]).toBe(printed[Number.parseInt(copied[0] ?? "", 10) - 1]);
  expect(copied.at(-1)).toBe("the real end");
});

test("a live command is followed only at its end, and its output stays text @phone", async ({ page, world, agent }) => {
  const hostile = '<img src=x onerror="alert(1)"> <a href="https://example.com">https://example.com</a>';
  const colours = [31, 32, 33, 34, 35, 36, 37, 30, "1;97;41", 7, 2, "38;5;226", "38;2;0;0;40"];
  await world.write(
    "first",
    `${"compiling\n".repeat(200)}${colours.map((code) => `\x1b[${code}m colour \x1b[0m`).join("")}\nfetch 10%\rfetch 25%\b\b\b50%`,
  );
  await world.write(
    "second",
    `\r\x1b[2Kfetch 100%\n\x1b]0;title\x07\x1b[2J\x1b]8;;https://example.com\x1b\\${hostile}\x1b]8;;\x1b\\\0\n`,
  );
  await world.write("third", "built\n");
  // Each part is printed once the test allows it. Codex streams nothing of the first moments, and so replaces the output.
  await world.write(
    "build",
    'echo begun; for part in first second third; do until [ -e "$part.go" ]; do sleep 0.1; done; cat $part; done',
  );
  const id = await world.session(agent, full);
  await world.send(id, { command: "sh build" });
  await openOutput(page, world, id, (row) => row.command);
  const { pane, log, button } = parts(page);
  await expect(pane.getByText("Running")).toBeVisible();

  await world.write("first.go", "");
  await expect.poll(async () => (await lines(log)).seen.at(-1)).toBe("fetch 50%");
  const inks = await log.getByText("colour").evaluateAll((spans) => spans.map((span) => getComputedStyle(span).color));
  expect(new Set(inks).size).toBeGreaterThan(8);
  await expect(page.locator("pre", { hasText: "fetch 50%" }), "the viewer and the command's card").toHaveCount(2);
  await world.write("second.go", "");
  await expect.poll(async () => (await lines(log)).held.slice(-2)).toEqual(["fetch 100%", hostile]);
  await expect(log.locator("a, img")).toHaveCount(0);
  await expect(pane.getByText("Following")).toBeVisible();
  await checkScreen(page, "output-live");

  await log.evaluate((view) => view.scrollBy(0, -200));
  await expect(pane.getByText("Following")).toBeHidden();
  const top = await log.evaluate((view) => view.scrollTop);
  await world.signal("artifacts", "SIGKILL");
  await world.write("third.go", "");
  await expect(pane.getByText("Finished")).toBeVisible();
  await expect(log).toContainText(/^begun.*built/s);
  expect(await log.evaluate((view) => view.scrollTop)).toBe(top);
  await expect(pane.getByRole("alert")).toHaveCount(0);
  await button("Go to the end").click();
  await expect.poll(async () => (await lines(log)).seen.at(-1)).toBe("built");
});

test("shows an enormous line, binary bytes, endless progress and a cut diff, until they are pruned", async ({ page, world }) => {
  const progress = Array.from({ length: 1_000_000 }, (_, i) => `\r${i + 1}`).join("");
  const binary = Buffer.from(Array.from({ length: 100_000 }, (_, i) => (i * 7) % 256));
  await world.write("odd", Buffer.concat([Buffer.from(`${"語🙂".repeat(300_000)}\n`), binary, Buffer.from(`\n${progress}\n`)]));
  const limit = 8 << 20;
  world.stage.env.HOMEBASE_MAX_OUTPUT = String(limit);
  const id = await world.session("AGENT_CLAUDE", full);
  const added = Array.from({ length: 2000 }, (_, i) => `line ${i + 1}\n`).join("");
  await world.play(id, { command: "cat odd; sleep 0.5" }, { edit: { path: world.path("added"), new: added } });
  await openOutput(page, world, id, (row) => row.command?.commandOutput?.artifact?.complete);
  const { pane, log, button } = parts(page);
  await expect(pane.getByText("Only the first 8.0 MiB")).toBeVisible();
  await button("Show the start and end").click();
  await expect.poll(async () => (await lines(log)).seen.at(-1)).toBe("1000000");
  await checkScreen(page, "output-ends");
  await button("Show all that was stored").click();
  await pane.getByRole("slider").fill("100");
  await expect(log).toHaveText(/^[語🙂]+$/u);
  expect((await log.textContent())?.length).toBeLessThan(100_000);
  await pane.getByRole("slider").fill("257");
  await expect(log).toContainText("\ufffd");
  expect(sha256(await download(page))).toBe(sha256((await readFile(world.path("odd"))).subarray(0, limit)));

  await openOutput(page, world, id, (row) => row.fileChange?.commandOutput);
  await expect(log.getByText("+line 2000")).toBeInViewport();
  await checkScreen(page, "output-diff");

  await world.call("storage.prune", { before: new Date(Date.now() + 60_000).toISOString() });
  await page.reload();
  await expect(pane.getByText("This output was deleted to free space.")).toBeVisible();
  await checkScreen(page, "output-pruned");
});
