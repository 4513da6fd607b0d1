import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Locator, Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

function viewOf(world: World, path = "", more: Record<string, string> = {}): string {
  return `/view?${new URLSearchParams({ dir: world.stage.project, pane: "files", path, ...more })}`;
}

/** Goes somewhere as a link in the app would, which is quicker than loading the page again. */
async function go(page: Page, href: string): Promise<void> {
  await page.evaluate((to) => history.pushState(null, "", to), href);
}

/** A preview's document is in a frame within a frame. */
const documentIn = (view: Page | Locator) => view.frameLocator("iframe[title^=Preview]").frameLocator("iframe");

/** Each load replaces the outer frame, and Playwright gives up on an assertion whose frame goes while it waits. */
const acrossLoads = (assertion: () => Promise<void>) => expect(assertion).toPass();

const pdf = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 200]>> endobj
trailer <</Root 1 0 R>>
%%EOF`;

test("the tree and the finder lead to every kind of file @phone", async ({ page, world }) => {
  const hostile = `<img src=x onerror=alert(1)> 100%25 #?&"'.txt`;
  const archive = randomBytes(5 << 20).fill(0, 0, 8);
  const steps = Array.from({ length: 30_000 }, (_, i) => `func step${i + 1}() string { return "done" } // one of many\n`);
  await world.write("src/server/main.go", `package main\n${steps.join("")}`);
  await world.write("README.md", "# Shop\n\nIt starts in [the server](src/server/main.go).\n\n```go\nfunc main() {}\n```\n");
  await world.write(hostile, "<script>alert(1)</script>");
  await world.write("archive.bin", archive);
  await world.write("small.bin", archive.subarray(0, 100));
  await world.write(".credentials.json", "{}");
  await world.write("media/paper.pdf", pdf);
  await world.write("../elsewhere.txt", "From another folder");
  const inputs = "-f lavfi -i testsrc=d=1:s=320x240:r=5 -f lavfi -i sine=d=1";
  await world.run("ffmpeg", ...`${inputs} -frames:v 1 media/card.png media/tone.wav -an media/clip.webm`.split(" "));
  await world.call("project.add", { directory: world.stage.project });
  await world.visit(page, viewOf(world));
  const pane = page.getByRole("region", { name: "Pane" });
  const source = pane.getByRole("region", { name: "Source" });

  await test.step("tree, and hostile names", async () => {
    await pane.getByRole("button", { name: "src" }).click();
    await pane.getByRole("button", { name: "server" }).click();
    await expect(pane.getByRole("link", { name: "main.go" })).toBeVisible();
    await checkScreen(page, "tree");
    await pane.getByRole("link", { name: hostile }).click();
    await expect(pane.getByRole("heading")).toHaveText(hostile);
    await expect(source).toHaveText("1<script>alert(1)</script>");
    await page.goBack();
    await expect(pane.getByRole("link", { name: "main.go" })).toBeVisible();
  });

  await test.step("finder, and highlighted source", async () => {
    await pane.getByRole("searchbox").fill("srvmain");
    await expect(pane.getByRole("navigation", { name: "Matching files" })).toHaveText("main.gosrc/server");
    await checkScreen(page, "finder");
    await pane.getByRole("searchbox").press("Enter");
    const plain = await pane.evaluate((element) => getComputedStyle(element).color);
    await expect(source.getByText("package", { exact: true })).not.toHaveCSS("color", plain);
    await checkScreen(page, "source");
    await go(page, viewOf(world, "src/server/main.go", { line: "25001" }));
    await expect(source.locator("[aria-current=true]")).toContainText("25001func step25000()");
    await expect(source.locator("[aria-current=true]")).toBeInViewport();
    expect(await source.locator("code").count()).toBeLessThan(500);
  });

  await test.step("Markdown, which follows its file", async () => {
    await go(page, viewOf(world, "README.md"));
    await expect(pane.getByRole("heading", { name: "Shop" })).toBeVisible();
    await expect(pane.getByText("func", { exact: true })).toBeVisible();
    await checkScreen(page, "markdown");
    await pane.getByRole("button", { name: "Source" }).click();
    await expect(source).toContainText("# Shop");
    await rm(world.path("README.md"));
    await expect(pane).toContainText("There is no such file");
    await world.signal("files", "SIGKILL");
    await world.write("README.md", "# Market\n");
    await expect(source).toContainText("# Market");
  });

  await test.step("media", async () => {
    await go(page, viewOf(world, "media"));
    await pane.getByRole("link", { name: "card.png" }).click();
    await expect(pane.getByRole("img", { name: "card.png" })).toHaveJSProperty("naturalWidth", 320);
    await checkScreen(page, "image");
    await go(page, viewOf(world, "media/tone.wav"));
    await expect(pane.locator("audio")).toHaveJSProperty("duration", 1);
    await go(page, viewOf(world, "media/clip.webm"));
    await expect(pane.locator("video")).toHaveJSProperty("videoWidth", 320);
    await checkScreen(page, "video");
    await go(page, viewOf(world, "media/paper.pdf"));
    if (await page.evaluate(() => navigator.pdfViewerEnabled)) {
      const src = await pane.getByTitle("paper.pdf").evaluate((frame: HTMLIFrameElement) => frame.src);
      expect(await (await page.request.get(src)).text()).toBe(pdf);
    } else {
      await expect(pane).toContainText("This browser cannot show it");
    }
  });

  await test.step("what cannot be shown", async () => {
    await go(page, viewOf(world, "small.bin"));
    await expect(pane).toContainText("This file is not text");
    await go(page, viewOf(world, ".credentials.json"));
    await expect(pane).toContainText("This file is secret");
    await go(page, viewOf(world, "archive.bin"));
    await expect(pane).toContainText("Too large to show");
    await checkScreen(page, "too-large");
    const [saved] = await Promise.all([page.waitForEvent("download"), pane.getByRole("button", { name: "Download" }).click()]);
    expect(saved.suggestedFilename()).toBe("archive.bin");
    expect(archive.equals(await readFile(await saved.path()))).toBe(true);
  });

  await test.step("outside the worktree", async () => {
    await go(page, viewOf(world, "../elsewhere.txt"));
    await expect(pane).toContainText("Outside the worktree../elsewhere.txt");
    await go(page, viewOf(world, world.path("../elsewhere.txt")));
    await expect(pane).toContainText(`Outside the worktree${world.path("../elsewhere.txt")}`);
    await checkScreen(page, "outside");
    await pane.getByRole("button", { name: "Open it" }).click();
    await expect(source).toContainText("From another folder");
  });
});

test("an HTML report runs in its sandbox, and its web links open as articles @phone", async ({ page, world }) => {
  const asked: string[] = [];
  const outside = createServer(({ url = "" }, response) => {
    asked.push(url);
    response.setHeader("Content-Type", url === "/chart.js" ? "text/javascript" : "text/html");
    response.end(
      url === "/chart.js"
        ? `document.querySelector("#chart").textContent = "Chart drawn"`
        : `<title>On pricing</title><article><h1>On pricing</h1><p>${"Prices tell a story, to those who listen. ".repeat(20)}</article>`,
    );
  }).listen(0, "127.0.0.1");
  outside.unref();
  await once(outside, "listening");
  const origin = `http://127.0.0.1:${(outside.address() as AddressInfo).port}`;

  const head = `<!doctype html><head><meta name="viewport" content="width=device-width"><link rel="stylesheet" href="style.css"></head>`;
  await world.write(
    "report/style.css",
    "body { background: var(--hb-background); color: var(--hb-text); font-family: var(--hb-font) }",
  );
  await world.write("report/details.html", `${head}<h1>Details</h1>`);
  await world.write("data/sales.json", `{ "total": 42 }`);
  await world.write(".env", "KEY=1");
  await world.write(
    "report/index.html",
    `${head}<h1>Sales</h1><p id="total"></p><p id="chart">No chart</p>
    <a href="details.html">Details</a> <a href="../data/sales.json">Data</a> <a href="${origin}/article">Article</a>
    <script type="module">total.textContent = "Total " + (await (await fetch("../data/sales.json")).json()).total</script>
    <script src="${origin}/chart.js"></script>`,
  );
  await world.call("project.add", { directory: world.stage.project });
  await world.visit(page, viewOf(world, "report/index.html"));
  const pane = page.getByRole("region", { name: "Pane" });
  const frame = documentIn(pane);
  const button = (name: string) => pane.getByRole("button", { name, exact: true });
  // A module runs last, when the page's links are ready.
  const reportLoaded = () => acrossLoads(() => expect(frame.getByText("Total 42")).toBeVisible());

  await test.step("the network is blocked until it is allowed", async () => {
    await reportLoaded();
    await expect(pane.getByRole("status")).toContainText(origin);
    expect(asked).toEqual([]);
    await button("Allow").click();
    await acrossLoads(() => expect(frame.getByText("Chart drawn")).toBeVisible());
    await reportLoaded();
    await expect(button("Allow")).toBeHidden();
  });

  await test.step("history, changes and the theme", async () => {
    await frame.getByRole("link", { name: "Details" }).click();
    await acrossLoads(() => expect(frame.getByRole("heading")).toHaveText("Details"));
    await button("Back").click();
    await acrossLoads(() => expect(frame.getByRole("heading")).toHaveText("Sales"));
    await button("Forward").click();
    await acrossLoads(() => expect(frame.getByRole("heading")).toHaveText("Details"));
    await page.emulateMedia({ colorScheme: "dark" });
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await acrossLoads(() => expect(frame.locator("body")).toHaveCSS("background-color", background));
    await world.write("report/details.html", `${head}<h1>More details</h1>`);
    await acrossLoads(() => expect(frame.getByRole("heading")).toHaveText("More details"));
  });

  await test.step("a forgotten preview comes back, with what was allowed", async () => {
    const forgotten = await pane.locator("iframe").elementHandle();
    await world.signal("preview", "SIGKILL");
    await expect.poll(() => forgotten?.evaluate((element) => element.isConnected)).toBe(false);
    await acrossLoads(() => expect(frame.getByRole("heading")).toHaveText("More details"));
    await button("Back").click();
    await acrossLoads(() => expect(frame.getByText("Chart drawn")).toBeVisible());
    await reportLoaded();
  });

  await test.step("forged messages lead nowhere", async () => {
    await page.evaluate((url) => postMessage({ type: "hbcode.html.open", url }, "*"), `${origin}/from-another-window`);
    await frame.locator("body").evaluate((_, origin) => {
      parent.postMessage(null, "*");
      parent.postMessage({ type: "hbcode.html.navigate", url: `${origin}/of-another-type` }, "*");
      for (const url of ["javascript:alert(1)", "file:///no/such/file", new URL("/.env", location.href).href]) {
        parent.postMessage({ type: "hbcode.html.open", url }, "*");
      }
    }, origin);
    await expect(pane.getByRole("alert")).toBeVisible();
    await expect(pane.getByRole("heading")).toHaveText("index.html");
    await expect(pane).not.toContainText("wants to open");
  });

  await test.step("a link to another file opens it in the app", async () => {
    await frame.getByRole("link", { name: "Data" }).click();
    await expect(pane.getByRole("region", { name: "Source" })).toContainText(`"total": 42`);
    await page.goBack();
    await reportLoaded();
    await expect(button("Allow")).toBeVisible();
  });

  await test.step("a web link needs a click, and so does a private address", async () => {
    await frame.getByRole("link", { name: "Article" }).click();
    await expect(pane).toContainText(`This page wants to open ${origin}/article`);
    await checkScreen(page, "preview");
    await pane.getByRole("link", { name: "Open", exact: true }).click();
    await expect(pane).toContainText("A private address");
    expect(asked).not.toContain("/article");
    await button("Read it").click();
    await expect(pane.getByRole("article")).toContainText("Prices tell a story");
    await checkScreen(page, "article");
    const [original] = await Promise.all([page.context().waitForEvent("page"), button("Open the original").click()]);
    await expect(original).toHaveURL(`${origin}/article`);
  });
  outside.close();
});

test("a preview does not reload into a message that is being written", async ({ page, world, agent }) => {
  const session = await world.session(agent);
  await world.write("page.html", "<p>First</p>");
  await world.visit(page, `/s/${session}?pane=files&path=page.html`);
  await expect(documentIn(page).getByText("First")).toBeVisible();
  const field = page.getByLabel("Message", { exact: true });
  await field.click();
  await page.keyboard.type("my private ");
  // The watch may not have begun by the first write.
  await expect(async () => {
    await world.write("page.html", '<p>Second</p><input><script>document.querySelector("input").focus()</script>');
    await expect(page.getByText("This page has changed")).toBeVisible({ timeout: 1000 });
  }).toPass();
  await page.keyboard.type("words");
  await expect(field).toHaveValue("my private words");
  await field.blur();
  await acrossLoads(() => expect(documentIn(page).getByText("Second")).toBeVisible());
});

test("a browser that cannot resolve *.localhost shows a preview all the same", async ({ page, world }) => {
  const asked: string[] = [];
  await page.context().route(/\.localhost:/, (route) => {
    asked.push(new URL(route.request().url()).hostname);
    return route.abort("namenotresolved");
  });
  await world.write("total.js", `document.querySelector("p").textContent = "Total 42"`);
  await world.write("report.html", `<p></p><script src="total.js"></script><img src="http://127.0.0.1:1/logo.png">`);
  await world.call("project.add", { directory: world.stage.project });
  await world.visit(page, viewOf(world, "report.html"));
  await expect(documentIn(page).getByText("Total 42")).toBeVisible();
  await expect(page.getByText("only in a browser that reaches")).toBeVisible();
  await expect(page.getByRole("button", { name: "Allow" })).toBeHidden();
  expect(asked, "the preview's id stays away from DNS").toEqual(["probe.localhost"]);
});

test("a preview beside a text field scrolls, and takes keys after a click", async ({ page, world, agent }) => {
  const session = await world.session(agent);
  await world.write(
    "page.html",
    `<input><div style="height: 50vh; overflow: auto"><p style="height: 60vh"></div><p style="height: 300vh">`,
  );
  await world.visit(page, `/s/${session}?pane=files&path=page.html`);
  const frame = documentIn(page);
  const box = frame.locator("div");
  await expect(box).toBeVisible();
  const field = page.getByLabel("Message", { exact: true });
  await field.click();
  await box.hover({ force: true });
  await expect(page.getByText("Click to use this page")).toBeVisible();
  await checkScreen(page, "preview-covered");
  await page.mouse.wheel(0, 500);
  await expect(box).not.toHaveJSProperty("scrollTop", 0);
  await page.mouse.wheel(0, 20);
  await expect.poll(() => box.evaluate(() => scrollY)).toBe(20);
  await expect(field).toBeFocused();

  await box.click({ force: true });
  await frame.getByRole("textbox").click();
  await page.keyboard.type("for the page");
  await expect(frame.getByRole("textbox")).toHaveValue("for the page");
  await expect(field).toHaveValue("");
});
