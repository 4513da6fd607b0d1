import type { Page } from "@playwright/test";
import type { GetStatusResponse } from "../src/api/generated";
import { checkScreen, expect, test } from "./fixtures";

const field = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const queue = (page: Page) => page.getByRole("region", { name: "Queue" });
const continuation = "Continue from where you left off.";

test("a usage limit offers to continue at the reset, and spends no message", { tag: "@phone" }, async ({
  page,
  world,
  agent,
}) => {
  const id = await world.session(agent);
  await world.visit(page, `/s/${id}`);
  await world.play(id, { limitResetsAt: new Date(Date.now() + 3_600_000).toISOString() });
  await expect(page.getByText("Usage limit reached")).toBeVisible();
  await expect(button(page, "Try now")).toBeVisible();
  await checkScreen(page, "limit-offer");
  await button(page, "Continue at the reset").click();
  await expect(queue(page)).toContainText("It resumes by itself");
  await expect(queue(page)).toContainText(continuation);
  await checkScreen(page, "limit-waiting");

  await button(page, "Cancel").click();
  await expect(button(page, "Try now")).toBeVisible();
  await expect(queue(page)).not.toContainText("held");

  const typed = await world.script({ text: "Back again." });
  await field(page).fill(typed);
  await button(page, "Send").click();
  await expect(queue(page)).toContainText("It resumes by itself");
  expect((await world.requests()).map(({ Prompt }) => Prompt)).not.toContain(typed);
  await button(page, "Send now").click();
  await expect(page.getByText("Back again.")).toBeVisible();
  await expect(queue(page)).toBeHidden();
});

test("a run that was cut off offers to continue", { tag: "@phoneOnly" }, async ({ phone: page, world, relay, agent }) => {
  const id = await world.session(agent, "PERMISSION_MODE_FULL");
  await page.goto(`${relay.url}/s/${id}`);
  await world.play(id, { status: 429 });
  await expect(page.getByText("Too many requests", { exact: true })).toBeVisible();
  await expect(page.getByText("Usage limit reached")).toBeHidden();
  await expect(button(page, "Continue")).toBeVisible();
  await checkScreen(page, "rate-limit");

  await world.send(id, { command: "echo begun; sleep 600" }, { text: "Finished at last." });
  await expect(page.getByText("echo begun; sleep 600")).toBeVisible();
  await world.send(id, { text: "The next task." });
  await world.signal("agentbridge", "SIGKILL");
  await expect(queue(page)).toContainText("The queue is held.");
  await checkScreen(page, "cut-off-queue");
  await button(page, "Continue").click();
  await expect(page.getByText("The next task.")).toBeVisible();
  await expect(page.getByText(continuation)).toBeVisible();
});

test("an answer that comes too late says what happened", { tag: "@phone" }, async ({ page, world, agent }) => {
  const id = await world.session(agent);
  // The page hears of nothing while its answer crosses another device's.
  let held: (() => void)[] | undefined;
  await page.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer();
    server.onMessage((message) => (held ? held.push(() => socket.send(message)) : socket.send(message)));
  });
  await world.visit(page, `/s/${id}`);
  await world.send(id, { command: "touch made" });
  await expect(button(page, "Deny")).toBeEnabled();
  held = [];
  await world.homebase("approve", id);
  await button(page, "Deny").click();
  for (const deliver of held.splice(0)) deliver();
  held = undefined;

  const note = page.getByRole("status").filter({ hasText: "too late" });
  await expect(note).toContainText("Allowed elsewhere: Run touch made");
  await checkScreen(page, "late-answer");
  await button(page, "Dismiss").click();
  await expect(note).toBeHidden();
});

test("an answer that cannot be stored yet says that it counted", { tag: "@phoneOnly" }, async ({ page, world, agent }) => {
  const id = await world.session(agent);
  await world.visit(page, `/s/${id}`);
  await world.send(id, { command: "touch made" });
  await expect(button(page, "Allow")).toBeEnabled();
  const { services } = JSON.parse(await world.homebase("call", "mesh.status")) as GetStatusResponse;
  const outbox = `--pid=${services.find(({ name }) => name === "outbox")?.pid}`;
  await world.run("prlimit", outbox, "--fsize=0:"); // As on a full disk.
  await button(page, "Allow").click();

  const note = page.getByText("Allowed. The timeline shows it once");
  await expect(note).toBeVisible();
  await checkScreen(page, "unstored-answer");
  await world.run("prlimit", outbox, "--fsize=unlimited:");
  await expect(note).toBeHidden();
});
