import { readFile, writeFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

function viewOf(world: World, path: string): string {
  return `/view?${new URLSearchParams({ dir: world.stage.project, pane: "files", path })}`;
}

const go = (page: Page, href: string) => page.evaluate((to) => history.pushState(null, "", to), href);
const latin1 = (text: string) => Buffer.from(text, "latin1");
const numbered = (count: number, end = "\n") => Array.from({ length: count }, (_, i) => `\tline ${i + 1};${end}`);

async function copied(page: Page): Promise<string> {
  await page.keyboard.press("ControlOrMeta+c");
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Selects from the start of one line to the end of the last, far below it. */
async function selectToEnd(list: Locator, first: string, last: string): Promise<void> {
  await list.getByText(first, { exact: true }).click({ position: { x: 1, y: 5 } });
  await expect(async () => {
    await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await expect(list.getByText(last, { exact: true })).toBeInViewport({ timeout: 1000 });
  }).toPass();
  await list
    .getByText(last, { exact: true })
    .click({ modifiers: ["Shift"], position: await rightEdge(list.getByText(last, { exact: true })) });
}

const rightEdge = (text: Locator) => text.evaluate((element) => ({ x: element.getBoundingClientRect().width - 1, y: 5 }));

test("a selection longer than the screen is copied whole", async ({ page, world, agent }) => {
  const lines = [...numbered(600, "\r\n"), `${"x".repeat(9000)}\r\n`, "\r\n", "the end\r\n"];
  await world.write("long.txt", lines.join(""));
  const session = await world.session(agent);
  await world.visit(page, viewOf(world, "long.txt"));

  await test.step("in a file", async () => {
    const source = page.getByRole("region", { name: "Source" });
    await selectToEnd(source, "line 3;", "the end");
    expect(await copied(page)).toBe(lines.slice(2).join("").trimEnd());
    await page.keyboard.press("ControlOrMeta+a");
    expect(await copied(page)).toBe(lines.join(""));
    expect(await source.locator("code").count()).toBeLessThan(200);
  });

  await test.step("in a diff", async () => {
    await world.write("long.txt", numbered(900).join(""));
    await go(page, `/s/${session}?pane=changes&scope=working`);
    await selectToEnd(page.getByRole("region", { name: "Diffs" }), "line 3;", "line 900;");
    expect(await copied(page)).toBe(numbered(900).slice(2).join("").trimEnd());
    await page.keyboard.press("ControlOrMeta+a");
    expect(await copied(page)).toBe(`long.txt\n@@ -0,0 +1,900 @@\n${numbered(900).join("")}`);
  });

  await test.step("in the timeline", async () => {
    const long = (name: string) => Array.from({ length: 80 }, (_, i) => `${name} ${i + 1}.`).join("\n\n");
    for (const name of ["First", "Second", "Third"]) await world.play(session, { text: long(name) });
    await go(page, `/s/${session}`);
    const timeline = page.getByRole("region", { name: "Timeline" });
    await expect(timeline.getByText("Third 80.")).toBeInViewport();
    await expect(async () => {
      await timeline.hover();
      await page.mouse.wheel(0, -100_000);
      await expect(timeline.getByText("First 1.")).toBeInViewport({ timeout: 1000 });
    }).toPass();
    await selectToEnd(timeline, "First 1.", "Third 80.");
    expect((await copied(page)).match(/(First|Second|Third) \d+\./g)).toHaveLength(240);
  });
});

test("a file is searched, and read in its own encoding @phone", async ({ page, world, agent }) => {
  const session = await world.session(agent);
  await world.write("long.txt", `Needle\n${numbered(3000).join("")}${"x ".repeat(1900)}needle\n${numbered(99).join("")}`);
  await world.write("html", "<b>Plain</b>");
  await world.write("wide.txt", Buffer.from("Größe", "utf16le"));
  await writeFile(Buffer.concat([Buffer.from(world.path("caf")), latin1("é.txt")]), latin1("Größe\n"));
  await world.visit(page, viewOf(world, "long.txt"));
  const pane = page.getByRole("region", { name: "Pane" });
  const source = pane.getByRole("region", { name: "Source" });
  const button = (name: string) => pane.getByRole("button", { name, exact: true });

  await test.step("search", async () => {
    const current = source.locator("mark[aria-current=true]");
    await button("Search this file").click();
    await pane.getByRole("searchbox").fill("needle");
    await expect(pane.getByRole("status")).toHaveText("1 of 2");
    await button("Previous match").click();
    await expect(pane.getByRole("status")).toHaveText("2 of 2");
    await expect(current).toHaveText("needle");
    await expect(current).toBeInViewport();
    await checkScreen(page, "source-search");
    await pane.getByRole("searchbox").press("Enter");
    await expect(current).toHaveText("Needle");
    await expect(current).toBeInViewport();
    await button("Match case").click();
    await expect(pane.getByRole("status")).toHaveText("1 of 1");
    await pane.getByRole("searchbox").fill("thread");
    await expect(pane.getByRole("status")).toHaveText("No matches");
    await pane.getByRole("searchbox").press("Escape");
    await page.keyboard.press("ControlOrMeta+f");
    await expect(pane.getByRole("searchbox")).toBeFocused();
  });

  await test.step("a name and a text in Latin-1", async () => {
    await pane.getByRole("link", { name: "All files" }).click();
    await pane.getByRole("link", { name: "caf\uFFFDE9.txt" }).click();
    await expect(pane.getByRole("status")).toContainText("This file is not UTF-8");
    await checkScreen(page, "not-utf-8");
    await pane.getByLabel("Encoding").selectOption("windows-1252");
    await expect(source).toHaveText("1Größe");
    const [saved] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
    expect(await readFile(await saved.path())).toEqual(latin1("Größe\n"));
  });

  await test.step("UTF-16 without a mark, and a name without an extension", async () => {
    await go(page, viewOf(world, "wide.txt"));
    await expect(pane).toContainText("This file is not text");
    await pane.getByLabel("Encoding").selectOption("utf-16le");
    await expect(source).toHaveText("1Größe");
    await go(page, viewOf(world, "html"));
    await expect(source).toHaveText("1<b>Plain</b>");
  });

  await test.step("a diff, beside one that is UTF-8", async () => {
    await world.write("a.txt", "Maß\n");
    await go(page, `/s/${session}?pane=changes&scope=working`);
    await expect(pane).toContainText("This diff is not UTF-8");
    await pane.getByLabel("Encoding").selectOption("windows-1252");
    await expect(pane).toContainText("Größe");
    await expect(pane).toContainText("Maß");
    await checkScreen(page, "diff-encoding");
  });
});

test("an image is readable, and zooms and pans @phone", async ({ page, world, isMobile }) => {
  const make = (size: string, name: string) =>
    world.run("ffmpeg", "-f", "lavfi", "-i", `testsrc=s=${size}`, "-frames:v", "1", ...name.split(" "));
  await make("640x4500", "tall.png");
  await make("32x32", "icon.ico");
  await make("64x64", "-cpu-used 8 photo.avif");
  await world.call("project.add", { directory: world.stage.project });
  await world.visit(page, viewOf(world, "tall.png"));
  const view = page.getByRole("region", { name: "Image" });
  const image = view.getByRole("img");
  const width = () => image.evaluate((element) => element.clientWidth);
  const scrolled = () => view.evaluate((element) => element.scrollTop);

  await expect(image).toHaveJSProperty("naturalWidth", 640);
  await expect.poll(width).toBeGreaterThan(350);
  await checkScreen(page, "tall-image");
  const first = await width();
  const { x, y } = await view.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return { x: left + width / 2, y: top + height / 2 };
  });
  const fractionUnderPointer = () =>
    image.evaluate((element, y) => (y - element.getBoundingClientRect().top) / element.clientHeight, y);
  const fraction = await fractionUnderPointer();

  if (isMobile) {
    const device = await page.context().newCDPSession(page);
    const fingers = (apart: number) => [-apart, apart].map((by, id) => ({ x: x + by, y, id }));
    await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
    for (const apart of [60, 80])
      await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(apart) });
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(width).toBeCloseTo(2 * first, -1);
    expect(await fractionUnderPointer()).toBeCloseTo(fraction, 2);
    expect(await page.evaluate(() => visualViewport?.scale)).toBe(1);
    const before = await scrolled();
    await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
    for (const up of [50, 100, 150])
      await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x, y: y - up }] });
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(scrolled).toBeGreaterThan(before + 50);
  } else {
    await page.mouse.move(x, y);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await expect.poll(width).toBeGreaterThan(1.2 * first);
    expect(await fractionUnderPointer()).toBeCloseTo(fraction, 2);
    const before = await scrolled();
    await page.mouse.down();
    await page.mouse.move(x, y - 100);
    await page.mouse.up();
    await expect.poll(scrolled).toBeCloseTo(before + 100, -1);
  }
  await page.getByRole("button", { name: "Show it whole" }).click();
  await expect(image).toBeInViewport({ ratio: 0.99 });

  for (const [name, side] of Object.entries({ "icon.ico": 32, "photo.avif": 64 })) {
    await go(page, viewOf(world, name));
    await expect.poll(width).toBe(side);
  }
  await page.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(width).toBe(96);
});
