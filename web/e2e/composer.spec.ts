import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

const field = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const queue = (page: Page) => page.getByRole("region", { name: "Queue" });
const rows = (page: Page) => queue(page).getByRole("listitem");
const attached = (page: Page) => page.getByRole("list", { name: "Attached" }).getByRole("listitem");

async function send(page: Page, text: string, how = "Send"): Promise<void> {
  await field(page).fill(text);
  await button(page, how).click();
  await expect(field(page)).toHaveValue("");
}

/** Returns the prompt of each turn that the model has seen. */
async function prompts(world: World): Promise<string[]> {
  return (await world.requests()).filter(({ Prompt, Step }) => Prompt && Step === 0).map(({ Prompt }) => Prompt);
}

/** Waits for a prompt's turn to end, and returns what the model was sent for it. */
async function turn(world: World, appSessionId: string, prompt: string): Promise<string> {
  await expect.poll(() => prompts(world)).toContain(prompt);
  await expect.poll(async () => (await world.call("session.get", { appSessionId })).session?.state).toBe("SESSION_STATE_IDLE");
  return (await world.requests()).findLast(({ Prompt }) => Prompt === prompt)?.Body ?? "";
}

test("messages queue, change, steer and wait behind a stop", { tag: "@phone" }, async ({ page, world, agent, isMobile }) => {
  const id = await world.session(agent);
  await world.visit(page, `/s/${id}`);
  const first = await world.script({ text: "Working on it.", gate: "first" });
  const steer = await world.script({ text: "Turning around.", gate: "never" });
  const [edited, last] = [await world.script(), await world.script()];

  await field(page).fill(first);
  await field(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field(page).press(isMobile ? "Enter" : "Shift+Enter");
  await expect(field(page)).toHaveValue(`${first}\n`);
  await (isMobile ? button(page, "Send").tap() : field(page).press("Enter"));
  await expect.poll(() => prompts(world)).toEqual([first]);

  for (const text of ["Tidy the imports", "Delete everything", last]) await send(page, text);
  await expect(rows(page)).toContainText(["Tidy the imports", "Delete everything", last]);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(rows(other)).toHaveCount(3);
  await rows(page).first().getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Queued text" }).fill(edited);
  await checkScreen(page, "queue-edit");
  await button(page, "Save").click();
  await expect(rows(other).first()).toContainText(edited);
  await rows(other).nth(1).getByRole("button", { name: "Cancel" }).click();
  await expect(rows(page)).toContainText([edited, last]);
  await expect(rows(page)).toHaveCount(2);
  await other.close();

  await send(page, steer, "Steer");
  // Codex cuts its reply short for a steer, and Claude Code finishes first.
  if (agent === "AGENT_CLAUDE") {
    await expect(rows(page).last()).toContainText("Steering");
    await world.open("first");
  }
  await expect.poll(() => prompts(world)).toEqual([first, steer]);

  await button(page, "Stop").click();
  await expect(queue(page)).toContainText("The queue is held.");
  await checkScreen(page, "queue-held");
  await button(page, "Resume").click();
  await turn(world, id, last);
  expect(await prompts(world)).toEqual([first, steer, edited, last]);
  await expect(queue(page)).toBeHidden();
});

test("a long queue costs one stream, and shows an edit from elsewhere", async ({ page, world, agent }) => {
  const appSessionId = await world.session(agent);
  const submit = (text: string) => world.call("outbox.submit", { appSessionId, operationId: crypto.randomUUID(), text });
  const running = await world.send(appSessionId, { text: "Working on it.", gate: "never" });
  await expect.poll(() => prompts(world)).toEqual([running]);
  for (let i = 1; i < 80; i++) await submit(`Task ${i}`);
  const { receipt } = await submit("Task 80");

  const methods: string[] = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => methods.push(JSON.parse(`${payload}`).method)));
  await world.visit(page, `/s/${appSessionId}`);
  await expect(rows(page)).toHaveCount(80);
  await world.call("outbox.edit", { appSessionId, messageId: receipt?.messageId, text: "Edited elsewhere" });
  await expect(rows(page).last()).toContainText("Edited elsewhere");
  await submit("One more");
  await expect(rows(page)).toHaveCount(81);
  expect(methods.filter((method) => method.startsWith("outbox."))).toEqual(["outbox.watch"]);
});

test("a message written without a connection is sent once", { tag: "@phone" }, async ({ page, world, agent }) => {
  const [id, elsewhere] = [await world.session(agent), await world.session(agent)];
  await world.visit(page, `/s/${id}`);
  const [first, second] = [await world.script(), await world.script()];
  await field(page).fill(first);
  await page.reload();
  await expect(field(page)).toHaveValue(first);

  // A frozen gateway can no longer say which process is which.
  const gateway = (await world.call("mesh.status", {})).services.find(({ name }) => name === "gateway")?.pid;
  if (!gateway) throw new Error("The gateway is not running.");
  await world.signal("outbox", "SIGSTOP");
  await button(page, "Send").click();
  await expect(rows(page)).toContainText(["Unsent"]);
  process.kill(gateway, "SIGSTOP");
  await expect(page.getByText("Connection lost")).toBeVisible();
  await page
    .locator("input[type=file][multiple]")
    .setInputFiles({ name: "log.txt", mimeType: "text/plain", buffer: Buffer.from("Oops") });
  await send(page, second);
  await send(page, "Second thoughts");
  await expect(rows(page)).toContainText([first, second, "Second thoughts"]);
  await checkScreen(page, "unsent");
  await rows(page).last().getByRole("button", { name: "Put back" }).click();
  await expect(field(page)).toHaveValue("Second thoughts");
  await expect.poll(() => page.evaluate(async () => (await (await caches.open("homebase.attachments")).keys()).length)).toBe(1);

  // Two new pages, on another session, find the messages. The first may or may not have arrived.
  const url = page.url().replace(id, elsewhere);
  await page.goto("about:blank");
  process.kill(gateway, "SIGKILL");
  const other = await page.context().newPage();
  for (const tab of [page, other]) await expect(() => tab.goto(url)).toPass();
  await world.signal("outbox", "SIGCONT");
  expect(await turn(world, id, second)).toContain("log.txt");
  await other.goto(url.replace(elsewhere, id));
  await expect(field(other)).toHaveValue("Second thoughts");
  await expect(queue(other)).toBeHidden();
  expect(await prompts(world)).toEqual([first, second]);
});

test("files, mentions and options reach the model", { tag: "@phone" }, async ({ page, world, agent, isMobile }) => {
  const hostile = "<img src=x onerror=alert(1)> notes.md";
  await world.write(`docs/${hostile}`, "Notes");
  await world.write("docs/more-notes.md", "More");
  const id = await world.session(agent);
  await world.visit(page, `/s/${id}`);

  await field(page).pressSequentially("/");
  await expect(page.getByRole("option", { name: "Terminal only" }).first()).toBeAttached();
  await field(page).pressSequentially("co");
  await checkScreen(page, "commands");
  await field(page).pressSequentially("mpact");
  await field(page).press("Tab");
  await expect(field(page)).toHaveValue("/compact ");

  const prompt = await world.script();
  await field(page).fill(`${prompt} @notes`);
  const files = page.getByRole("listbox", { name: "Files" }).getByRole("option");
  await expect(files).toHaveCount(2);
  await field(page).press("ArrowDown");
  await expect(files.last()).toHaveAttribute("aria-selected", "true");
  await files.filter({ hasText: hostile }).click();
  const text = `${prompt} @"docs/${hostile}" `;
  await expect(field(page)).toHaveValue(text);

  const large = randomBytes(2_500_000);
  const choosing = page.waitForEvent("filechooser");
  await button(page, isMobile ? "Take a photo" : "Attach files").click();
  await (await choosing).setFiles({ name: "picked.bin", mimeType: "application/octet-stream", buffer: large });
  await field(page).evaluate((target) => {
    const holding = (name: string, content: string) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    };
    target.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData: holding("pasted.txt", "Pasted") }));
    target.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: holding("dropped.txt", "") }));
    target.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: holding("unwanted.txt", "No") }));
  });
  await button(page, "Remove unwanted.txt").click();
  await expect(attached(page)).toContainText(["2.4 MiB", "6 B", "0 B"]);
  await page.reload();
  await expect(attached(page)).toContainText(["2.4 MiB", "6 B", "0 B"]);

  if (isMobile) await page.getByRole("button", { name: "Options" }).click();
  await page.getByRole("combobox", { name: "Permissions" }).selectOption({ label: "Accept edits" });
  const [model] = await page.getByRole("combobox", { name: "Model" }).selectOption({ index: 1 });
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue(model ?? "");
  await page.getByRole("combobox", { name: "Effort" }).selectOption("low");
  await expect(page.getByRole("combobox", { name: "Effort" })).toHaveValue("low");
  await expect(button(page, "Fast")).toHaveCount(isMobile ? 1 : 0);
  if (isMobile) await button(page, "Fast").click();
  await checkScreen(page, "draft");
  await button(page, "Send").click();

  const body = await turn(world, id, prompt);
  for (const part of ["notes.md", "picked.bin", "pasted.txt", "dropped.txt", '"effort":"low"']) expect(body).toContain(part);
  expect(body).not.toContain("unwanted.txt");
  expect(JSON.parse(body).model).toContain(model);
  expect(JSON.parse(body).service_tier).toBe(isMobile ? "priority" : undefined);
  expect(large.equals(await readFile(/\/[\w./-]+picked\.bin/.exec(body)?.[0] ?? ""))).toBe(true);
  expect((await world.call("session.get", { appSessionId: id })).session?.permissionMode).toBe("PERMISSION_MODE_ACCEPT_EDITS");
  await expect(page.getByText(/% of context/)).toBeVisible();
});

test("a replacement keeps its files and the draft that it pushed aside", { tag: "@phoneOnly" }, async ({
  page,
  world,
  agent,
}) => {
  const id = await world.session(agent);
  const [wrong, right] = [await world.script(), await world.script()];
  await world.visit(page, `/s/${id}`);
  await page
    .locator("input[type=file][multiple]")
    .setInputFiles({ name: "log.txt", mimeType: "text/plain", buffer: Buffer.from("Log") });
  await field(page).fill(wrong);
  await button(page, "Send").click();
  await turn(world, id, wrong);
  await field(page).fill("For later");
  await button(page, "Replace message").click();
  await expect(field(page)).toHaveValue(wrong);
  await expect(field(page)).toBeFocused();
  await expect(page.getByText("Files are not restored.")).toBeVisible();
  await checkScreen(page, "replace");
  await button(page, "Cancel").click();
  await expect(field(page)).toHaveValue("For later");

  await button(page, "Replace message").click();
  await field(page).fill(right);
  await page.reload();
  await button(page, "Send").click();
  const heard = await turn(world, id, right);
  expect(heard).not.toContain(wrong);
  expect(heard).toContain("log.txt");
  await expect(field(page)).toHaveValue("For later");
});

test("a long queue leaves room for a request, and a hold says why", { tag: "@phoneOnly" }, async ({ page, world, agent }) => {
  const id = await world.session(agent);
  await world.visit(page, `/s/${id}`);
  for (let i = 0; i < 12; i++) await world.write(`file-${i}.txt`, "");
  await world.send(id, { command: "touch made" }, { limitResetsAt: new Date(Date.now() + 3_600_000).toISOString() });
  for (let i = 0; i < 12; i++) await world.send(id);
  await expect(rows(page)).toHaveCount(12);

  await page.setViewportSize({ width: 390, height: 480 }); // The keyboard is up.
  const allow = button(page, "Allow");
  const controls = [allow, field(page), button(page, "Send")];
  await field(page).fill("And then\n".repeat(20));
  for (const control of controls) await expect(control).toBeInViewport({ ratio: 0.95 });
  await checkScreen(page, "queue-keyboard");
  await field(page).fill("@");
  await expect(page.getByRole("listbox")).toBeVisible();
  for (const control of controls) await expect(control).toBeInViewport({ ratio: 0.95 });
  await checkScreen(page, "queue-keyboard-files");
  await allow.click();
  await page.setViewportSize({ width: 390, height: 844 });

  await expect(queue(page)).toContainText("The limit resets");
  await checkScreen(page, "queue-limit");
  await button(page, "Resume at reset").click();
  await expect(queue(page)).toContainText("It resumes by itself");
  await world.call("session.handOver", { appSessionId: id });
  await expect(queue(page)).toContainText("open in a terminal");
});

test("a refusal or a full device loses nothing", async ({ page, world, agent }) => {
  const id = await world.session(agent, "PERMISSION_MODE_FULL");
  await world.visit(page, `/s/${id}`);
  const [behind, squeezed] = [await world.script({ command: "sleep 600", background: true }), await world.script()];
  await field(page).fill("x".repeat(2 ** 20 + 1));
  await button(page, "Send").click();
  await send(page, behind);
  await expect(rows(page)).toContainText(["Refused", "Waits for the one above"]);
  await page.reload();
  await expect(rows(page).first().getByRole("alert")).toContainText("1048576");
  await checkScreen(page, "refused");
  await rows(page).first().getByRole("button", { name: "Put back" }).click();
  await expect.poll(() => field(page).evaluate((area: HTMLTextAreaElement) => area.textLength)).toBe(2 ** 20 + 1);
  await field(page).clear();

  await turn(world, id, behind);
  await expect(button(page, "Stop it")).toBeVisible();
  await page.evaluate(() => {
    for (let size = 2 ** 23, key = 0; size >= 1; ) {
      try {
        localStorage.setItem(`${key++}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await field(page).fill(squeezed);
  await expect(page.getByText("will not survive a reload")).toBeVisible();
  await checkScreen(page, "storage-full");
  await button(page, "Stop it").click();
  await expect(queue(page)).toBeHidden();
  await world.signal("outbox", "SIGSTOP");
  await field(page).press("Enter");
  await expect(rows(page)).toContainText(["Keep this page open"]);
  await world.signal("outbox", "SIGKILL");
  await turn(world, id, squeezed);
  expect(await prompts(world)).toEqual([behind, squeezed]);
});
