import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import encodeQR from "qr";
import decodeQR from "qr/decode.js";
import { build, type Rolldown } from "vite";
import { launchOptions } from "../playwright.config";
import type { ReadBinaryResponse, ReadContentResponse } from "../src/api/generated";
import viteConfig from "../vite.config";
import { checkScreen, expect, test } from "./fixtures";
import { World } from "./world";

const video = join(tmpdir(), `homebase-camera-${process.pid}.y4m`);
const camera = [
  "--use-fake-ui-for-media-stream",
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${video}`,
];
test.use({ launchOptions: launchOptions(...camera) });
test.afterAll(() => rm(video, { force: true }));

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const heading = (page: Page, name: string | RegExp) => page.getByRole("heading", { name });
const field = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
const articles = (page: Page) => page.getByRole("region", { name: "Timeline" }).getByRole("article");
const deviceNames = async (world: World) => (await world.call("device.list", {})).devices.map(({ name }) => name);
const wake = (page: Page) => page.evaluate(() => dispatchEvent(new Event("online")));

/** Resolves once a new socket gets a sealed frame. That need not be the first that the page opens. */
const reconnected = (page: Page) =>
  new Promise<void>((resolve) => {
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => typeof payload !== "string" && resolve()));
  });

async function desktopPage(browser: Browser, world: World, path: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, isMobile: false, hasTouch: false });
  await world.visit(page, path);
  return page;
}

async function send(page: Page, text: string): Promise<void> {
  await field(page).fill(text);
  await button(page, "Send").click();
}

/** Go and Chromium agree on every size of body around the end of a record, and on large ones. */
async function checkInterop(page: Page, world: World, relayUrl: string): Promise<void> {
  const [built] = (await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"production"' },
    resolve: viteConfig.resolve,
    build: { write: false, lib: { entry: "e2e/interop.ts", formats: ["es"] } },
  })) as Rolldown.RolldownOutput[];
  await page.route("**/interop.js", (route) => route.fulfill({ contentType: "text/javascript", body: built?.output[0].code }));
  await page.goto(`${relayUrl}/pair`);

  const record = 65_519;
  const around = (size: number, before: number, after: number) =>
    Array.from({ length: before + after }, (_, i) => size - before + i);
  const requestSizes = [10, 11, ...around(record, 3, 3), ...around(2 * record, 3, 3), 3 << 20];
  const text = randomBytes(2 * record).toString("hex");
  await world.write("sizes/sample", text.slice(0, record));
  const result = await world.call("files.readContent", { projectDirectory: world.stage.project, path: "sizes/sample" });
  const envelope = JSON.stringify({ jsonrpc: "2.0", id: 10, result }).length - record;
  const replySizes = [0, 1, ...around(record - envelope, 6, 6), ...around(2 * record - envelope, 6, 6)];
  const large = randomBytes(3 << 20);
  await Promise.all(replySizes.map((size) => world.write(`sizes/${size}`, text.slice(0, size))));
  await world.write("sizes/large", large);

  const got = await page.evaluate(
    async ({ script, link, projectDirectory, requestSizes, replySizes, text }) => {
      const channel = await ((await import(script)) as typeof import("./interop")).open(link);
      const read = (method: string, name: unknown) =>
        channel.exchange({ method, params: { projectDirectory, path: `sizes/${name}` } });
      // The desktop answers only what it has decrypted.
      for (const size of requestSizes) await channel.exchange({ method: "rpc.ping", params: { pad: "x".repeat(size - 10) } });
      const refusal = await channel.exchange({ method: "device.invite", idempotencyKey: "k" }).catch((error) => error.code);
      const wrong: number[] = [];
      for (const size of replySizes) {
        const result = (await read("files.readContent", size)) as ReadContentResponse;
        if (result.content !== text.slice(0, size)) wrong.push(size);
      }
      const { dataBase64 } = (await read("files.readBinary", "large")) as ReadBinaryResponse;
      await channel.exchange({ method: "device.unpairSelf", idempotencyKey: "k" }).catch(() => undefined);
      return { refusal, wrong, dataBase64 };
    },
    { script: "/interop.js", link: await world.invite(), projectDirectory: world.stage.project, requestSizes, replySizes, text },
  );
  expect(got.wrong).toEqual([]);
  expect(got.refusal).toBe(-32601);
  expect(Buffer.from(got.dataBase64, "base64").equals(large)).toBe(true);
}

test("a phone drives a session through a relay that cuts and meddles @phoneOnly", async ({ page, browser, world, relay }) => {
  const id = await world.session("AGENT_CODEX");
  await test.step("interop", () => checkInterop(page, world, relay.url));
  await relay.do("record");
  const request = page.getByRole("form", { name: "Request" });

  await test.step("what was asked before the phone came", async () => {
    const [planning, asking] = [
      await world.session("AGENT_CLAUDE", "PERMISSION_MODE_PLAN"),
      await world.session("AGENT_CODEX", "PERMISSION_MODE_PLAN"),
    ];
    await world.send(id, { commands: ["touch one", "touch two", "touch three"] });
    await world.send(planning, { plan: "# Paint the shed" });
    await world.send(asking, { question: "Which colour?", choices: ["Red", "Blue"] });
    const pending = async () =>
      (await world.call("session.list", {})).sessions.flatMap((session) => session.pendingRequests).length;
    await expect.poll(pending).toBe(5);
    await world.pair(page);
    await expect(page.getByRole("img", { name: "Waiting for you" })).toHaveCount(3);
    await checkScreen(page, "remote-list");
    await page.goto(`${relay.url}/s/${planning}`);
    await expect(request).toContainText("Paint the shed");
    await page.goto(`${relay.url}/s/${asking}`);
    await expect(request).toContainText("Which colour?");
    await page.goto(`${relay.url}/s/${id}`);
    await expect(page.getByText("1 of 3")).toBeVisible();
    for (let allowed = 1; allowed <= 3; allowed++) {
      const command =
        (await request
          .getByText(/^touch \w+$/)
          .first()
          .textContent()) ?? "";
      await button(page, "Allow").click();
      await expect(request.getByText(command, { exact: true })).toHaveCount(0);
    }
    await expect(articles(page).last()).toContainText("Finished");
    expect(await world.run("ls", "one", "two", "three")).toBe("one\nthree\ntwo\n");
  });

  await test.step("cuts, and frames that were changed or replayed", async () => {
    const words = Array.from({ length: 200 }, (_, i) => `w${i}`).join(" ");
    const prompt = await world.script({ text: `${words} unmistakable`, pace: 5e6, gate: "go" });
    const turns = async () => (await world.requests()).filter(({ Prompt, Step }) => Prompt === prompt && Step === 0).length;
    await relay.do("lose");
    await send(page, prompt);
    await expect.poll(turns).toBe(1);
    await relay.do("restore");
    for (const fault of ["cut", "tamper", "replay", "cut"] as const) {
      const back = reconnected(page);
      await relay.do(fault);
      if (fault === "tamper") await world.open("go");
      if (fault === "replay") await wake(page); // Its ping makes sure of a frame.
      await back;
    }
    await expect(articles(page).last()).toContainText("Finished");
    await expect(page.getByText("unmistakable")).toHaveCount(1);
    const desktop = await desktopPage(browser, world, `/s/${id}`);
    await expect(articles(desktop).last()).toContainText("Finished");
    // Both lists draw only the rows near the screen, and take some frames to find which those are.
    await desktop.setViewportSize({ width: 1280, height: 3000 });
    await expect(articles(desktop).first()).toContainText("Play script");
    await expect(articles(page)).toHaveText(await articles(desktop).allTextContents());
    await desktop.close();
    expect(await turns()).toBe(1);

    const recording = await relay.recording();
    expect(recording.includes("outbox.submit")).toBe(true);
    for (const secret of [prompt, "unmistakable", "touch one", world.stage.project])
      expect(recording.includes(secret), secret).toBe(false);
  });

  await test.step("a search that the relay refuses, and the changes", async () => {
    await page.goto(`${relay.url}/search`);
    await relay.do("refuse");
    await page.getByRole("searchbox").fill("unmistak");
    await expect(page.getByRole("alert")).toContainText("The relay says: “Run this.”");
    await button(page, "Try again").click();
    await expect(page.getByRole("link", { name: /unmistakable/ })).toBeVisible();
    await world.write("shed.txt", "Painted blue\n");
    await page.goto(`${relay.url}/s/${id}#?pane=changes&scope=working`);
    await expect(page.getByRole("region", { name: "Diffs" })).toContainText("Painted blue");
  });

  await test.step("a search of 50 MiB", async () => {
    const filler = `yes ${"x".repeat(99)} | head -c 50000000`;
    const appSessionId = await world.session("AGENT_CLAUDE", "PERMISSION_MODE_FULL");
    await world.play(appSessionId, { command: `${filler}; echo Needle; yes | head -c 2500000` });
    const { rows } = await world.call("timeline.list", { appSessionId });
    await page.goto(
      `${relay.url}/s/${appSessionId}?pane=output&output=${encodeURIComponent(rows.find((row) => row.command)?.id ?? "")}`,
    );
    await button(page, "Search the output").click();
    await page.getByRole("searchbox").fill("needle");
    await page.getByRole("searchbox").press("Enter");
    await expect(page.getByText("Line 500,001 · 1 of 1")).toBeVisible();
    await expect(page.getByRole("log").locator("mark")).toHaveText("Needle");
  });

  await test.step("a link that died in silence", async () => {
    await relay.do("stall");
    await wake(page);
    await expect(page.getByRole("alert")).toContainText("Reconnecting");
    await checkScreen(page, "remote-lost");
    await relay.do("restore");
    await relay.do("cut");
    await expect(page.getByRole("alert")).toBeHidden();
  });
});

test("a phone pairs, is revoked, pairs again, and keeps two computers apart @phoneOnly", async ({ page, browser, world }) => {
  const relay = await world.relay();
  const id = await world.session("AGENT_CLAUDE");
  const desktop = await desktopPage(browser, world, "/settings");
  await expect(desktop.getByText("homebase pair --via")).toBeVisible();
  await checkScreen(desktop, "remote-settings-off");
  await world.link(relay);
  await button(desktop, "Pair a device").click();
  const link = await desktop.getByLabel("Pairing link").inputValue();
  await checkScreen(desktop, "remote-invitation");
  const code = await desktop.getByRole("img", { name: "QR code" }).evaluate((image: HTMLImageElement) => {
    const { naturalWidth: width, naturalHeight: height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context?.drawImage(image, 0, 0);
    return { width, height, data: context?.getImageData(0, 0, width, height).data ?? new Uint8ClampedArray() };
  });
  expect(decodeQR(code, { timeLimit: Infinity })).toBe(link);

  await test.step("a lost reply and a reload", async () => {
    await page.goto(link);
    await page.getByLabel("Name of this device").fill("<b>Pocket</b>");
    expect(page.url()).toBe(`${relay.url}/pair`);
    await checkScreen(page, "remote-confirm");
    expect(await deviceNames(world)).toEqual([]);
    await relay.do("lose");
    await button(page, "Pair").click();
    await expect(desktop.getByText(/A device was paired.*<b>Pocket<\/b>/)).toBeVisible();
    await relay.do("restore");
    await page.reload();
    await expect(page.getByRole("navigation", { name: "Sessions" })).toContainText("project");
    await expect(desktop.getByText(/^Connected/)).toBeVisible();
    await checkScreen(desktop, "remote-settings-up");
    await button(desktop, "That was me").click();
    expect(await deviceNames(world)).toEqual(["<b>Pocket</b>"]);
  });

  await test.step("a spent link, on iOS", async () => {
    const iphone = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    await iphone.addInitScript(() => Object.assign(navigator, { standalone: false }));
    await iphone.goto(link);
    await button(iphone, "Copy the link").click();
    await expect(button(iphone, "Copied")).toBeVisible();
    expect(await iphone.evaluate(() => navigator.clipboard.readText())).toBe(link);
    await checkScreen(iphone, "remote-install");
    await button(iphone, "Go on in the browser").click();
    await button(iphone, "Pair").click();
    await expect(heading(iphone, "This link is spent or has expired")).toBeVisible();
    await checkScreen(iphone, "remote-spent");
    await iphone.getByLabel("Or paste the link").fill(`${link}&relay=http://relay.invalid`);
    await button(iphone, "Continue").click();
    await expect(iphone.getByRole("alert")).toContainText("has no TLS");
    await iphone.close();
  });

  await test.step("what only the computer may do", async () => {
    await page.getByRole("link", { name: "Settings" }).click();
    await expect(page.getByText("Profiles are added and removed on")).toBeVisible();
    await expect(page.getByRole("button", { name: /Add profile|Pair a device/ })).toHaveCount(0);
    await checkScreen(page, "remote-settings");
    await button(page, "Edit project").click();
    await expect(page.getByLabel("Trust")).toBeDisabled();
    await checkScreen(page, "remote-project");
    await button(page, "Save").click();
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("revoked, and paired again by the camera", async () => {
    await page.goto(`${relay.url}/s/${id}`);
    await field(page).fill("Half a thought");
    await button(desktop, "Revoke").click();
    await desktop.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
    await expect(heading(page, "This device is no longer paired")).toBeVisible();
    await expect(page.getByText("No longer paired ·")).toBeVisible();
    await checkScreen(page, "remote-revoked");
    const desktopUrl = desktop.url();
    await desktop.goto("about:blank");

    await button(page, "Pair again").click();
    await expect(heading(page, "Pair with your computer")).toBeVisible();
    await checkScreen(page, "remote-ask");
    await film(await world.invite());
    await button(page, "Scan the code").click();
    await expect(heading(page, /^Pair again with/)).toBeVisible();
    await button(page, "Pair").click();
    await page.locator(`a[href="/s/${id}"]`).click();
    await expect(field(page)).toHaveValue("Half a thought");
    await desktop.goto(desktopUrl);
    await expect(desktop.getByText("A device was paired")).toHaveCount(1);
  });

  await test.step("a code that expires, and a relay that is down", async () => {
    await desktop.clock.setFixedTime(Date.now() + 3_600_000);
    await button(desktop, "Pair a device").click();
    await expect(button(desktop, "Make a new one")).toBeVisible();
    await expect(desktop.getByRole("img", { name: "QR code" })).toBeHidden();
    await desktop.keyboard.press("Escape");
    await relay.do("kill");
    await expect(desktop.getByText("Down, and trying again")).toBeVisible();
    await expect(button(desktop, "Pair a device")).toBeDisabled();
    await relay.do("start");
    await expect(button(desktop, "Pair a device")).toBeEnabled();
    await desktop.close();
  });

  const other = await World.create();
  try {
    const otherRelay = await other.relay("--grace=0");
    await other.link(otherRelay, relay.url);
    const task = (page: Page) => page.getByLabel("Task");
    await page.goto(`${relay.url}/new`);
    await task(page).fill("For the first");
    const tab = await page.context().newPage();
    await other.pair(tab);
    await button(tab, "Add a project").click();
    await tab.getByLabel("Folder").fill(other.stage.project);
    await button(tab, "Add project").click();
    await checkScreen(tab, "remote-home");
    await tab.getByRole("link", { name: "Start a session" }).click();
    await expect(task(tab)).toHaveValue("");
    await page.reload();
    await expect(task(page)).toHaveValue("For the first");
    await tab.close();

    await page.goto(`${relay.url}/computers`);
    const entries = page.getByRole("listitem");
    await expect(entries).toContainText(["Online · Shown now", "Online"]);
    await checkScreen(page, "remote-computers");
    await otherRelay.do("kill");
    await button(page, "Switch").click();
    await expect(page.getByText(/The relay at .* cannot be reached/)).toBeVisible();
    await other.homebase("down");
    await otherRelay.do("start");
    await wake(page);
    await expect(page.getByText(/is offline\. Last seen/)).toBeVisible();
    await checkScreen(page, "remote-offline");

    await entries.last().getByRole("button", { name: "Forget" }).click();
    await button(page, "Forget").click();
    await expect(button(page, "Forget anyway")).toBeVisible();
    await checkScreen(page, "remote-forget");
    await button(page, "Forget anyway").click();
    await page.getByRole("link", { name: "Computers" }).click();
    await entries.getByRole("button", { name: "Forget" }).click();
    await button(page, "Forget").click();
    await expect(heading(page, "Pair with your computer")).toBeVisible();
    expect(await deviceNames(world)).toEqual([]);
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toMatch(/For the first|Half a thought/);
  } finally {
    await other.close();
  }

  await test.step("from a plain static server", async () => {
    const folder = join(world.stage.home, "page");
    await world.homebase("relay", "page", folder);
    await expect(world.homebase("relay", "page", folder)).rejects.toThrow("is not empty");
    const server = await serveFiles(folder);
    await world.link(relay, `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    await world.pair(page);
    expect(page.url()).not.toContain(relay.url);
    await expect(page.getByRole("navigation", { name: "Sessions" })).toContainText("project");
    await expect(page.locator("meta[http-equiv]")).toHaveAttribute("content", /script-src 'self'/);
    server.close().closeAllConnections();
  });
});

/** Gives the camera a video of one frame, which shows a QR code. */
async function film(text: string): Promise<void> {
  const [side, modules] = [480, encodeQR(text, "raw", { border: 8, scale: 5 })];
  const light = Buffer.from(
    Array.from({ length: side * side }, (_, i) => (modules[Math.floor(i / side)]?.[i % side] ? 16 : 235)),
  );
  const colour = Buffer.alloc((side * side) / 2, 128);
  await writeFile(video, [`YUV4MPEG2 W${side} H${side} F10:1 Ip A1:1 C420jpeg\nFRAME\n`, light, colour]);
}

/** It sends no header but the type, and has no fallback route. */
async function serveFiles(folder: string) {
  const types: Partial<Record<string, string>> = { "": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const content = await readFile(join(folder, pathname, extname(pathname) ? "" : "index.html")).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "Content-Type": types[extname(pathname)] ?? "image/svg+xml" }).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
