import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { By, Key } from "selenium-webdriver";
import { expect, test } from "./fixtures";

const vite = resolve(import.meta.dirname, "../../.tools/vite/node_modules/vite/bin/vite.js");
const say = `const say = (text) => document.body.append(Object.assign(document.createElement("p"), { textContent: text }));`;

const viteProject = {
  "index.html": `<!doctype html><head><script type="module" src="/main.js"></script></head><h1>The shop</h1><img src="/logo.svg">`,
  "main.js": `import "./main.css"; import("./lazy.js").then((lazy) => lazy.run());`,
  "lazy.js": `${say} export async function run() {
    const { total } = await (await fetch("/data.json")).json();
    await document.images[0].decode();
    say(["Total", total, getComputedStyle(document.body).margin, document.images[0].naturalWidth].join(" "));
  }`,
  "main.css": "body { margin: 17px }",
  "public/data.json": `{ "total": 42 }`,
  "public/logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="15"/></svg>`,
};

/** Two modules that import each other. */
const cycle = (name: string) => ({
  [`${name}-even.js`]: `import { odd } from "./${name}-odd.js"; export const even = (n) => n === 0 || odd(n - 1);`,
  [`${name}-odd.js`]: `import { even } from "./${name}-even.js"; export const odd = (n) => n !== 0 && even(n - 1);`,
});

test("a turn, its output, previews and downloads", async ({ app, tab, world, desktop, engine, route }) => {
  await test.step("a turn with an approval", async () => {
    await app.show();
    await tab.click(By.id("composer"));
    const prompt = await world.script({ command: "touch made; seq 20000; echo the end" }, { text: "It is **made**." });
    await tab.driver.findElement(By.id("composer")).sendKeys(prompt, Key.ENTER);
    await tab.shows("touch made", "[aria-label=Request]");
    await tab.screenshot("approval");
    expect(existsSync(world.path("made"))).toBe(false);
    await tab.press("Allow");
    await tab.shows("It is made.", "[aria-label=Timeline]");
    expect(existsSync(world.path("made"))).toBe(true);
  });

  await test.step("the output viewer", async () => {
    const { rows } = await world.call("timeline.list", { appSessionId: app.session });
    await app.show({ pane: "output", output: rows.findLast((row) => row.command)?.id ?? "" });
    await tab.shows("20000\nthe end", "[aria-label=Pane] [role=log]");
    await tab.press("Search the output");
    await tab.driver.findElement(By.css("input[aria-label='Search the output']")).sendKeys("10101", Key.ENTER);
    await tab.shows("10101", "[aria-label=Pane] [role=log] mark");
    await tab.screenshot("output");
  });

  await test.step("a document without scripts asks for nothing, and its links work", async () => {
    await world.write("plain.css", "h1 { text-transform: uppercase }");
    await world.write("plain.html", `<link rel="stylesheet" href="plain.css"><h1>Plain</h1><a href="next.html">Next</a>`);
    await world.write("next.html", "<h1>The next page</h1>");
    await app.show({ pane: "files", path: "plain.html" });
    await tab.previewShows("PLAIN");
    await tab.inPreview((driver) => driver.findElement(By.css("a")).click());
    await tab.previewShows("The next page");
    await tab.shows("next.html", "[aria-label=Pane]");
    expect(await tab.run("return document.body.innerText")).not.toContain("Run scripts");
  });

  await test.step("a Vite build", async () => {
    for (const [name, content] of Object.entries(viteProject)) await world.write(`app/${name}`, content);
    await world.run(process.execPath, vite, "build", "app", "--assetsInlineLimit=0");
    await app.runPreview("app/dist/index.html");
    await tab.previewShows("Total 42 17px 30");
    const scheme = route === "computer" ? "http:" : "about:";
    await tab.inPreview(async (driver) => expect(await driver.executeScript("return location.protocol")).toBe(scheme));
    await tab.screenshot("vite");
  });

  await test.step("modules that import each other, at the start and later", async () => {
    for (const [name, content] of Object.entries({ ...cycle("a"), ...cycle("b"), ...cycle("late") }))
      await world.write(name, content);
    // Firefox takes only one import map, which a cycle needs in a sealed frame.
    const late = engine === "firefox" && route === "relay" ? "./a-even.js" : "./late-even.js";
    await world.write(
      "cycles.html",
      `<body><script type="module">import { even } from "./a-even.js"; window.first = even(4)</script>
      <script type="module">import { odd } from "./b-odd.js"; ${say}
        const late = await import("${late}");
        say(["Cycles", first, odd(3), late.even(6)].join(" "))</script>`,
    );
    await app.runPreview("cycles.html");
    await tab.previewShows("Cycles true true true");
  });

  const download = async (name: string) => {
    const content = randomBytes(5 << 20).fill(0, 0, 8);
    await world.write(name, content);
    await app.show({ pane: "files", path: name });
    await tab.shows(name, "[aria-label=Pane]");
    await tab.press("Download");
    await expect(async () => expect(content.equals(await readFile(join(desktop.downloads, name)))).toBe(true)).toPass({
      timeout: 45_000,
    });
  };

  await test.step("a download", () => download("first.bin"));

  // Only Firefox lets a script ask for one. It leaves the page without its service worker.
  if (engine !== "firefox") return;
  await test.step("a download after a hard reload", async () => {
    await tab.run("window.stale = true; location.reload(true)");
    await expect.poll(() => tab.run("return !window.stale && !navigator.serviceWorker.controller")).toBe(true);
    await tab.shows("first.bin", "[aria-label=Pane]");
    await download("second.bin");
  });
});
