import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { appendFile, cp, readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { resolve } from "node:path";
import type { Download, Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { Relay } from "./relay";
import type { World } from "./world";

const repository = resolve(import.meta.dirname, "../..");
/** It is in the names and the bytes of the files, and so must never cross a relay. */
const marker = "confidential";
const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="15" fill="teal"/></svg>`;

/** Goes somewhere as a link in the app would. */
async function go(page: Page, path: string, place: Record<string, string>): Promise<void> {
  await page.evaluate((to) => history.pushState(null, "", to), `${path}#?${new URLSearchParams(place)}`);
}

const view = (page: Page, world: World, path: string) => go(page, "/view", { dir: world.stage.project, pane: "files", path });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function downloadBy(page: Page, click: Promise<void>): Promise<Download> {
  return (await Promise.all([page.waitForEvent("download"), click]))[0];
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest("hex");
}

async function expectNothingLeaked(relay: Relay, world: World, method: string): Promise<void> {
  const recording = (await relay.recording()).toString("latin1");
  expect(recording.includes(method), "the recording has the calls").toBe(true);
  const inBase64 = [0, 1, 2].map((skipped) => btoa(marker.slice(skipped, skipped + 9)));
  for (const secret of [marker, ...inBase64, world.stage.project, encodeURIComponent(world.stage.project)]) {
    const at = recording.indexOf(secret);
    expect(at < 0 ? "" : recording.slice(Math.max(0, at - 300), at + 100), secret).toBe("");
  }
}

async function stopWorkers(page: Page): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  await browser.send("ServiceWorker.enable");
  await browser.send("ServiceWorker.stopAllWorkers");
  await browser.detach();
}

test("files, media and attachments cross a relay whole or not at all @phoneOnly", async ({ phone, world, relay, agent }) => {
  test.slow();
  const session = await world.session(agent, "PERMISSION_MODE_FULL");
  const pane = phone.getByRole("region", { name: "Pane" });
  const downloads = phone.getByRole("region", { name: "Downloads" });
  const log = `${marker} line\n`.repeat(40_000);
  await world.write(`${marker}/log.txt`, log);
  await world.write(`${marker}/README.md`, "# Notes\n\n![A card](card.png)");
  await world.write(`${marker}/trap.svg`, picture.replace("<circle", `<script>localStorage.trapped = 1</script><circle`));
  await world.run("ffmpeg", ...`-f lavfi -i testsrc=s=320x240 -frames:v 1 ${marker}/card.png`.split(" "));
  const noise =
    "-f lavfi -i color=s=320x240:r=5:d=20,noise=alls=100:allf=t -g 5 -b:v 3M -deadline realtime -cpu-used 8 -c:v libvpx";
  await world.run("ffmpeg", ...`${noise} clip.webm`.split(" "));

  const name = "größe 'x'.bin";
  await writeFile(
    world.path(name),
    Array.from({ length: 20 }, () => randomBytes(10_000_000)),
  );
  /** Holds a download up, once some of it has come. */
  const interrupt = async () => {
    await expect(downloads.getByRole("progressbar")).not.toHaveJSProperty("value", 0);
    await relay.do("stall");
  };
  const resume = async () => {
    await relay.do("restore");
    await relay.do("cut");
  };

  await test.step("a download fails if its file changes, or its worker is stopped", async () => {
    await view(phone, world, name);
    const changed = await downloadBy(phone, button(phone, "Download").click());
    await interrupt();
    await appendFile(world.path(name), "more");
    await resume();
    await expect(downloads.getByRole("alert")).toContainText("was not saved. File changed");
    expect(await changed.failure()).not.toBeNull();
    await checkScreen(phone, "download-failed");

    const stopped = await downloadBy(phone, downloads.getByRole("button", { name: "Try again" }).click());
    await stopWorkers(phone);
    await expect(downloads.getByRole("alert")).toContainText("The browser stopped the download.");
    expect(await stopped.failure()).not.toBeNull();
  });

  await test.step("a download fails if it is cancelled, or its tab is closed", async () => {
    const cancelled = await downloadBy(phone, button(phone, "Download").click());
    await button(phone, "Cancel the download").click();
    expect(await cancelled.failure()).not.toBeNull();

    const other = await phone.context().newPage();
    await other.goto(phone.url());
    const orphaned = await downloadBy(other, button(other, "Download").click());
    await expect
      .poll(() => other.getByRole("progressbar").evaluate((bar: HTMLProgressElement) => bar.value))
      .toBeGreaterThan(4 << 20);
    await other.close();
    expect(await orphaned.failure()).not.toBeNull();
  });

  await test.step("200 MB across a cut", async () => {
    const saved = await downloadBy(phone, downloads.getByRole("button", { name: "Try again" }).click());
    await interrupt();
    await checkScreen(phone, "download");
    await resume();
    expect(saved.suggestedFilename()).toBe(name);
    expect(await hashOf(await saved.path())).toBe(await hashOf(world.path(name)));
    await expect(downloads).toBeHidden();
  });

  await test.step("a video seeks after the worker was stopped", async () => {
    await view(phone, world, "clip.webm");
    const video = pane.locator("video");
    await expect(video).toHaveJSProperty("duration", 20);
    await stopWorkers(phone);
    const seek = (player: HTMLVideoElement) =>
      new Promise((seeked) => Object.assign(player, { currentTime: 18, onseeked: () => seeked(player.currentTime) }));
    expect(await video.evaluate(seek)).toBe(18);
  });

  await relay.do("record"); // Only now, since the tap holds it all in memory.

  await test.step("an image, also after a hard reload and in a second tab", async () => {
    await view(phone, world, `${marker}/README.md`);
    await expect(pane.getByRole("img", { name: "A card" })).toHaveJSProperty("naturalWidth", 320);
    const browser = await phone.context().newCDPSession(phone);
    await Promise.all([phone.waitForEvent("load"), browser.send("Page.reload", { ignoreCache: true })]);
    await expect(pane.getByRole("img", { name: "A card" })).toHaveJSProperty("naturalWidth", 320);

    const other = await phone.context().newPage();
    await other.goto(phone.url());
    const image = other.getByRole("img", { name: "A card" });
    await expect(image).toHaveJSProperty("naturalWidth", 320);
    const url = (await image.getAttribute("src")) ?? "";
    const status = () => phone.evaluate(async (url) => (await fetch(url)).status, url);
    expect(await status()).toBe(200);
    await other.close();
    await expect.poll(status).toBe(404);
  });

  await test.step("a file does not run in the app's origin", async () => {
    await view(phone, world, `${marker}/trap.svg`);
    const image = pane.getByRole("img", { name: "trap.svg" });
    await expect(image).toHaveJSProperty("naturalWidth", 30);
    const url = await image.evaluate((shown: HTMLImageElement) => shown.src);
    const alone = await phone.context().newPage();
    await alone.goto(url);
    await expect(alone.locator("circle")).toBeVisible();
    expect(await alone.evaluate(() => origin)).toBe("null");
    await alone.close();
    const asScript = (src: string) =>
      new Promise((settle) => {
        const outcomes = { onload: () => settle("ran"), onerror: () => settle("refused") };
        document.head.append(Object.assign(document.createElement("script"), { src, ...outcomes }));
      });
    expect(await phone.evaluate(asScript, url)).toBe("refused");
    expect(await phone.evaluate(() => localStorage.trapped)).toBeUndefined();
  });

  await test.step("a command's output", async () => {
    await world.play(session, { command: `cat ${marker}/log.txt` });
    const { rows } = await world.call("timeline.list", { appSessionId: session });
    await go(phone, `/s/${session}`, { pane: "output", output: rows.findLast((row) => row.command)?.id ?? "" });
    await button(phone, "Copy or download").click();
    const saved = await downloadBy(phone, phone.getByRole("menuitem", { name: "Download" }).click());
    expect(await hashOf(await saved.path())).toBe(await hashOf(world.path(`${marker}/log.txt`)));
  });

  await test.step("an attachment across a cut", async () => {
    await go(phone, `/s/${session}`, {});
    const buffer = Buffer.concat([Buffer.from(log), randomBytes(5 << 20)]);
    const chunksSent = async () => (await relay.recording()).toString("latin1").split(`"attachment.upload"`).length - 1;
    // The link falls silent once the second chunk is on its way, so the cut is sure to be in the middle.
    await phone.exposeFunction("stall", () => relay.do("stall"));
    await phone.evaluate(() => {
      const { slice } = Blob.prototype;
      let reads = 0;
      Blob.prototype.slice = function (start, end) {
        const part = slice.call(this, start, end);
        if (start !== 2 << 20 || ++reads !== 2) return part;
        const stalled = (window as unknown as { stall(): Promise<void> }).stall();
        return Object.assign(part, { arrayBuffer: () => stalled.then(() => slice.call(part).arrayBuffer()) });
      };
    });
    const choosing = phone.waitForEvent("filechooser");
    await button(phone, "Take a photo").click();
    await (await choosing).setFiles({ name: `${marker}.bin`, mimeType: "application/octet-stream", buffer });
    const prompt = await world.script();
    await phone.getByLabel("Message", { exact: true }).fill(prompt);
    await button(phone, "Send").click();
    await expect.poll(chunksSent).toBeGreaterThanOrEqual(5);
    await relay.do("restore");
    await relay.do("cut");
    const stored = async () =>
      (await world.requests()).findLast(({ Prompt }) => Prompt === prompt)?.Body.match(/\/[\w./-]+l\.bin/)?.[0];
    await expect.poll(stored).toBeDefined();
    expect(buffer.equals(await readFile((await stored()) ?? ""))).toBe(true);
    // Each crosses the tap twice. Starting over would send the first two again.
    expect(await chunksSent()).toBeLessThanOrEqual(2 * (6 + 1));
  });

  await expectNothingLeaked(relay, world, "files.readMediaRendition");
});

const viteProject = {
  "index.html": `<!doctype html><head><meta name="viewport" content="width=device-width"><script type="module" src="/main.js"></script></head>
    <h1>The ${marker} shop</h1><img alt="Set" srcset="/set.svg 1x, /set.svg 2x"><p id="inline" style="background: url(/inline.svg)">Inline</p>
    <audio src="/tone.wav"></audio><a href="#end">To the end</a> <a href="more.html">More</a><p id="end" style="margin-top: 200vh">The end</p>`,
  "main.js": `import "./main.css"; import { say } from "./shared.js";
    document.addEventListener("DOMContentLoaded", () => say("Ready"));
    document.body.prepend(Object.assign(new Image(), { alt: "Beside", src: new URL("./beside.svg", import.meta.url) }));
    document.body.insertAdjacentHTML("afterbegin", '<img alt="Markup" src="/markup.svg">');
    document.head.append(Object.assign(document.createElement("script"), { src: "/classic.js" }));
    document.head.append(Object.assign(document.createElement("style"), { textContent: '@import "/late.css";' }));
    import("./lazy.js").then((lazy) => lazy.run());
    import("./other.js");`,
  "shared.js": `export const say = (text) => document.querySelector("h1").after(Object.assign(document.createElement("p"), { textContent: text }));`,
  "common.js": `export const margin = () => getComputedStyle(document.body).margin;`,
  "other.js": `import { margin } from "./common.js"; window.margin = margin;`,
  "lazy.js": `import "./lazy.css"; import { say } from "./shared.js"; import { margin } from "./common.js";
    export const run = () => say("Lazy with margin " + margin());`,
  "main.css": `body { font-family: var(--hb-font) }`,
  "lazy.css": `body { margin: 17px }`,
  "beside.svg": picture,
  "public/set.svg": picture,
  "public/inline.svg": picture,
  "public/markup.svg": picture,
  "public/late.css": `@import url(late.css); @import "later.css";`,
  "public/later.css": `h1 { color: rgb(0, 128, 128) }`,
  "public/data.json": `{ "total": 42 }`,
  "public/classic.js": `const request = new XMLHttpRequest(); request.open("GET", "data.json"); request.responseType = "json";
    request.onload = () => document.querySelector("h1").after("Total " + request.response.total); request.send();`,
  "public/more.html": `<h1>More to see</h1>`,
};

test("previews run on a phone, and reach nothing but their own files @phoneOnly", async ({ phone, world, relay }) => {
  let connections = 0;
  const outside = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, "127.0.0.1");
  outside.unref();
  await once(outside, "listening");
  const elsewhere = `http://127.0.0.1:${(outside.address() as AddressInfo).port}`;

  await world.call("project.add", { directory: world.stage.project });
  const pane = phone.getByRole("region", { name: "Pane" });
  const host = pane.frameLocator("iframe");
  const frame = host.frameLocator("iframe");
  // Each load has a new frame, and a look into the old one fails if that goes meanwhile.
  const loaded = (text: string) => expect(() => expect(frame.getByText(text)).toBeVisible()).toPass();
  await relay.do("record");

  await test.step("a report", async () => {
    await cp(resolve(repository, "test/demo/sample"), world.path(marker), { recursive: true });
    await view(phone, world, `${marker}/docs/report.html`);
    await expect(frame.locator(".bar").first()).toBeVisible();
    const background = await phone.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await expect(frame.locator("body")).toHaveCSS("background-color", background);
    await frame.getByRole("link", { name: "Back to the README" }).click();
    await expect(pane.getByRole("article")).toBeVisible();
  });

  await test.step("a Vite build", async () => {
    for (const [name, content] of Object.entries(viteProject)) await world.write(`app/${name}`, content);
    await world.run("ffmpeg", ..."-f lavfi -i sine=d=1 app/public/tone.wav".split(" "));
    const vite = resolve(repository, ".tools/vite/node_modules/vite/bin/vite.js");
    await world.run(process.execPath, vite, "build", "app", "--assetsInlineLimit=0");
    await view(phone, world, "app/dist/index.html");
    await loaded("Lazy with margin 17px");
    await expect(frame.getByText("Ready")).toHaveCount(1);
    await expect(frame.getByText("Total 42")).toBeVisible();
    await expect(frame.getByRole("heading")).toHaveCSS("color", "rgb(0, 128, 128)");
    for (const name of ["Set", "Beside", "Markup"]) await expect(frame.getByAltText(name)).toHaveJSProperty("naturalWidth", 30);
    await expect(frame.locator("#inline")).toHaveCSS("background-image", /blob:null\/[\da-f]{8}/);
    await expect(frame.locator("audio")).toHaveJSProperty("duration", 1);
    await expect(pane).not.toContainText("Blocked");
  });

  await test.step("links, history and changes", async () => {
    await frame.getByRole("link", { name: "To the end" }).click();
    await expect(frame.getByText("The end", { exact: true })).toBeInViewport();
    await expect(pane.getByRole("button", { name: "Back", exact: true }).last()).toBeDisabled();
    const pushed = await frame.locator("body").evaluate(() => {
      history.replaceState(null, "", "#/route");
      return location.hash;
    });
    expect(pushed).toBe("#/route");
    await frame.getByRole("link", { name: "More" }).click();
    await loaded("More to see");
    // The watch may not have begun by the first write.
    await expect(async () => {
      await world.write("app/dist/more.html", "<h1>Even more</h1>");
      await expect(frame.getByRole("heading")).toHaveText("Even more", { timeout: 3000 });
    }).toPass();
    await pane.getByRole("button", { name: "Back", exact: true }).last().click();
    await loaded("Lazy with margin 17px");
  });

  await world.write(".env", "KEY=1");
  await world.write("../beyond.txt", "Beyond");
  await world.write(
    "hostile.html",
    `<p></p><script type="module">
      const attempts = { app: () => top.document, host: () => parent.document, database: () => indexedDB.open("keyval-store"),
        caches: () => caches.keys(), worker: () => navigator.serviceWorker.ready,
        cookie: () => Reflect.get(Document.prototype, "cookie", document),
        storage: () => localStorage.getItem("homebase.computers").length, navigation: () => { top.location = "${elsewhere}" },
        popup: () => open("${elsewhere}").closed };
      for (const path of ["/.env", "/..%2fbeyond.txt"]) attempts[path] = async () => { if (!(await fetch(path)).ok) throw path };
      for (const url of ["${relay.url}/${marker}", "${elsewhere}/"]) {
        attempts[url] = () => fetch(url, { mode: "no-cors" });
        attempts["module " + url] = () => import(url);
        attempts["socket " + url] = () => new Promise((onopen, onerror) => Object.assign(new WebSocket(url), { onopen, onerror }));
        attempts["image " + url] = () => Object.assign(new Image(), { src: url }).decode();
        navigator.sendBeacon(url);
        document.body.insertAdjacentHTML("beforeend", '<link rel=stylesheet href=URL><link rel=prefetch href=URL><form action=URL></form>'.replaceAll("URL", url));
        document.querySelector("form:last-of-type").submit();
      }
      for (const target of [parent, top]) target.postMessage({ loader: "", url: "x", method: "session.list" }, "*");
      const { postMessage } = MessagePort.prototype;
      MessagePort.prototype.postMessage = function (wish) {
        for (const junk of [null, { id: {}, path: 1 }, { id: -1, method: "session.list" }]) postMessage.call(this, junk);
        postMessage.call(this, { ...wish, projectDirectory: "${world.stage.project}", allowExternalFile: true, offset: -1 });
      };
      const reached = [];
      for (const [name, attempt] of Object.entries(attempts)) try { await attempt(); reached.push(name) } catch {}
      document.querySelector("p").textContent = "Reached: " + (reached.join() || "nothing");
    </script>`,
  );
  const confine = async () => {
    await loaded("Reached:");
    await expect(frame.locator("p")).toHaveText("Reached: nothing");
    await expect(pane.getByRole("status")).toContainText(elsewhere);
    await expect(button(phone, "Allow")).toBeHidden();
    await frame.locator("body").evaluate((_, url) => void setTimeout(() => location.assign(url)), `${relay.url}/${marker}`);
    await expect(host.getByText("tried to go to another")).toBeVisible();
  };

  await test.step("a hostile document", async () => {
    await view(phone, world, "hostile.html");
    await confine();
  });
  await checkScreen(phone, "sealed-preview");

  await test.step("a form that hides from the sandbox's script", async () => {
    await world.write(
      "form.html",
      `<form action="${elsewhere}/" onsubmit="event.stopPropagation()"><button>Send</button></form>`,
    );
    await view(phone, world, "form.html");
    await loaded("Send");
    await frame.getByRole("button", { name: "Send" }).click();
    await expect(host.getByText("tried to go to another")).toBeVisible();
  });

  await test.step("a redirect", async () => {
    await world.write("moved.html", `<meta http-equiv="refresh" content="0; url=app/dist/more.html">`);
    await view(phone, world, "moved.html");
    await loaded("Even more");
  });

  await test.step("a document that asks without end", async () => {
    await world.write("greedy.html", `<script>for (let i = 0; i < 3000; i++) fetch("/" + i)</script>`);
    await view(phone, world, "greedy.html");
    await expect(pane.getByRole("alert")).toContainText("more than the 2,000 files");
  });

  await test.step("a hostile document, on a host that sends no headers", async () => {
    const body = await (await fetch(`${relay.url}/frame.html`)).text();
    await phone.context().route("**/frame.html", (route) => route.fulfill({ body, contentType: "text/html" }));
    await view(phone, world, "hostile.html");
    await phone.reload();
    await expect(pane).toContainText("This page's scripts have not started");
    await checkScreen(phone, "scripts-withheld");
    await button(phone, "Run scripts").click();
    await confine();
  });

  await expectNothingLeaked(relay, world, "files.readHtmlPreviewResource");
  expect(connections).toBe(0);
  outside.close();
});
