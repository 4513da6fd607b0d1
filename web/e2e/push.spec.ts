import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

interface Service {
  port: number;
  keys: { p256dh: string; auth: string };
  /** How many messages it has taken. */
  taken: number;
}

/** Gives a test a push service on loopback, which also stands in for the browser's, since that is on the internet. */
const pushTest = test.extend<{ service: Service }>({
  service: async ({ context }, use) => {
    const server = createServer((_, response) => {
      service.taken++;
      response.writeHead(201).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const keys = { p256dh: createECDH("prime256v1").generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
    const service = { port: (server.address() as AddressInfo).port, keys, taken: 0 };
    await context.addInitScript(({ port, keys }) => {
      const held = () => {
        const endpoint = localStorage.getItem("endpoint");
        const unsubscribe = async () => localStorage.removeItem("endpoint");
        return endpoint && { endpoint, unsubscribe, toJSON: () => ({ keys }) };
      };
      Object.assign(PushManager.prototype, {
        getSubscription: async () => held(),
        async subscribe() {
          localStorage.setItem("endpoint", `https://127.0.0.1:${port}/${crypto.randomUUID()}`);
          return held();
        },
      });
    }, service);
    await use(service);
    server.close();
  },
});

const browsersEndpoint = (page: Page) => page.evaluate(() => localStorage.getItem("endpoint"));

const shown = (page: Page) =>
  page.evaluate(async () => {
    const notices = await Promise.all((await navigator.serviceWorker.getRegistrations()).map((one) => one.getNotifications()));
    return notices.flat().map(({ title, body }) => `${title}: ${body}`);
  });

pushTest("a subscription is made, tested, repaired and ended", async ({ page, context, world, service }) => {
  const endpoints = async () => (await world.call("push.get", {})).endpoints;
  await context.grantPermissions([]);
  await world.visit(page, "/settings");
  await expect(page.getByText("Notifications are blocked for this site.")).toBeVisible();

  await context.grantPermissions(["notifications"]);
  await page.reload();
  await page.getByRole("button", { name: "Turn on" }).click();
  await page.getByRole("button", { name: "Test", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText(`127.0.0.1:${service.port} has a private or loopback address`);
  await checkScreen(page, "notifications");

  const losses = [
    (endpoint: string) => world.call("push.unsubscribe", { endpoint }),
    () => page.evaluate(() => localStorage.removeItem("endpoint")),
  ];
  for (const lose of losses) {
    const [lost = ""] = await endpoints();
    await lose(lost);
    await page.goto(new URL("/search", page.url()).href);
    await expect.poll(async () => (await endpoints())[0] ?? lost).not.toBe(lost);
    expect(await endpoints()).toEqual([await browsersEndpoint(page)]);
  }

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Turn off" }).click();
  await expect.poll(endpoints).toEqual([]);
  expect(await page.evaluate(async () => (await navigator.serviceWorker.getRegistrations()).length)).toBe(0);
});

pushTest("a notice opens its session, where no more come @phoneOnly", async ({ service, phone, context, relay, world }) => {
  const sessionId = await world.session("AGENT_CODEX");
  await context.grantPermissions(["notifications"]);
  await phone.goto(`${relay.url}/settings`);
  const starting = context.waitForEvent("serviceworker", (worker) => worker.url().endsWith("/push.worker.js"));
  await phone.getByRole("button", { name: "Turn on" }).click();
  await expect(phone.getByText("On for this device")).toBeVisible();
  await checkScreen(phone, "notifications");
  expect((await world.call("push.get", {})).endpoints).toEqual([]);

  const devtools = await context.newCDPSession(phone);
  const registered = new Promise<string>((resolve) =>
    devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
      const ours = registrations.find(({ scopeURL }) => /\/push\/.+\//.test(scopeURL));
      if (ours) resolve(ours.registrationId);
    }),
  );
  await devtools.send("ServiceWorker.enable");
  const data = JSON.stringify({ id: "1", tag: "t", sessionId, title: "Paint", body: "The agent has a question." });
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: relay.url, registrationId: await registered, data });
  await expect.poll(() => shown(phone)).toEqual(["Paint: The agent has a question."]);

  // Only a real tap may focus a window, so that last step fails here.
  await (await starting).evaluate(`registration.getNotifications().then(([notification]) =>
    onnotificationclick({ notification, waitUntil: (work) => work.catch(() => {}) }))`);
  await expect(phone).toHaveURL(`${relay.url}/s/${sessionId}`);
  await expect.poll(() => shown(phone)).toEqual([]);

  const endpoint = `http://127.0.0.1:${service.port}/`;
  await world.call("push.subscribe", { endpoint, ...service.keys, allowPrivateAddress: true });
  await world.send(sessionId, { command: "touch file" });
  await expect(phone.getByRole("button", { name: "Allow", exact: true })).toBeEnabled();
  expect(service.taken).toBe(0);
  await phone.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await expect.poll(() => service.taken).toBe(1);
});

pushTest("in Safari a notice replaces the last, and its tap outlasts the app", async ({ page, context, world, service: _ }) => {
  const sessionId = await world.session("AGENT_CODEX");
  await context.grantPermissions(["notifications"]);
  await world.visit(page, "/settings");
  const starting = context.waitForEvent("serviceworker");
  await page.getByRole("button", { name: "Turn on" }).click();
  await expect(page.getByText("On for this browser")).toBeVisible();
  const worker = await starting;
  await worker.evaluate(`
    Object.defineProperty(navigator, "userAgent", { value: "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Mobile/15E148" });
    const showTagged = registration.showNotification.bind(registration);
    registration.showNotification = (title, { tag, renotify, ...options }) => showTagged(title, options);
    clients.openWindow = async () => null;`);
  for (const [id, tag] of ["first", "other", "second", "second"].map((id) => [id, id === "other" ? "b" : "a"])) {
    const notice = JSON.stringify({ id, tag, sessionId, title: "Paint", body: id });
    await worker.evaluate(`new Promise((waitUntil) => onpush({ data: { json: () => (${notice}) }, waitUntil }))`);
    await expect.poll(() => shown(page)).toContain(`Paint: ${id}`);
  }
  await expect.poll(async () => (await shown(page)).sort()).toEqual(["Paint: other", "Paint: second"]);

  const { origin } = new URL(page.url());
  await page.goto("about:blank");
  await worker.evaluate(`registration.getNotifications().then(([notification]) =>
    new Promise((waitUntil) => onnotificationclick({ notification, waitUntil })))`);
  await page.goto(origin);
  await expect(page).toHaveURL(`${origin}/s/${sessionId}`);
  expect(await page.evaluate(async () => (await caches.match("/tapped")) === undefined), "it leads there once").toBe(true);
});
