import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

const timelineOf = (page: Page) => page.getByRole("region", { name: "Timeline" });
const requestOf = (page: Page) => page.getByRole("form", { name: "Request" });

const reply = `Everything **passes** now.

## What changed

1. The limit in [the notes](notes.txt:1) is higher.
2. Nothing else, says \`git status\`.

| Suite | Tests |
|---|--:|
| unit | 120 |

\`\`\`ts
const limit = 20; // It was 10.
\`\`\``;

test("a turn streams, asks and delegates", { tag: "@phone" }, async ({ page, world, agent }) => {
  const id = await world.session(agent, "PERMISSION_MODE_PLAN");
  const [timeline, request] = [timelineOf(page), requestOf(page)];
  await world.visit(page, `/s/${id}`);
  await expect(page.getByRole("heading", { name: "No messages yet" })).toBeVisible();
  await checkScreen(page, "timeline-empty");

  // It prints again and again, since Codex does not stream what comes first.
  const command = "touch made; until test -e go; do echo tick; sleep 0.2; done; echo last; exit 3";
  await world.send(
    id,
    { reasoning: "A colour is missing.", question: "Which colours?", choices: ["Red", "Blue"], multiple: true },
    { plan: "# Paint it\n\n1. Raise the limit.\n2. Run the tests." },
    { edit: { path: world.path("notes.txt"), new: "limit = 20" } },
    { command },
    { text: reply, gate: "reply" },
  );
  await expect(request.getByRole("group", { name: "Which colours?" })).toBeVisible();
  await request.getByLabel("Red").check();
  await request.getByLabel("Blue").check();
  await checkScreen(page, "request-question");
  await request.getByRole("textbox").fill("Green");
  await request.getByRole("button", { name: "Answer" }).click();
  await expect(timeline.getByText(agent === "AGENT_CLAUDE" ? "Red, Blue, Green" : "Green", { exact: true })).toBeVisible();

  await expect(request.getByRole("heading", { name: "Paint it" })).toBeVisible();
  await expect(timeline.getByText("Waiting for you")).toBeVisible();
  await checkScreen(page, "request-plan");
  await request.getByRole("button", { name: "Approve plan" }).click();
  await expect(request.getByText("limit = 20")).toBeVisible();
  await checkScreen(page, "request-edit");
  await request.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(request.getByRole("region", { name: "Details" })).toContainText(command);
  await request.getByRole("button", { name: "Allow", exact: true }).click();

  await expect(timeline.getByText(/^tick/)).toBeVisible();
  await checkScreen(page, "timeline-running");
  await world.write("go", "");
  await expect(timeline.getByText("Everything", { exact: true })).toBeVisible();
  await expect(timeline.getByText("Working…")).toBeVisible();
  await timeline.getByRole("button", { name: "Reasoning" }).click();
  await expect(timeline.getByText("A colour is missing.")).toBeVisible();
  await timeline.getByRole("button", { name: /Exit 3$/ }).click();
  await expect(timeline.getByText(/tick\nlast/)).toBeVisible();
  await expect(timeline.getByRole("link", { name: "Open output" })).toHaveAttribute("href", /pane=output/);
  await checkScreen(page, "timeline-opened");
  await timeline.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await world.open("reply");
  await expect(timeline.getByRole("cell", { name: "120" })).toBeInViewport();
  await expect(timeline.getByText("Working…")).toHaveCount(0);
  await checkScreen(page, "timeline-turn");

  // The scripted Codex model that can edit has no subagents.
  const parent = await world.session(agent);
  if (agent === "AGENT_CODEX") await world.call("session.update", { appSessionId: parent, model: "gpt-6.3-astra" });
  await world.visit(page, `/s/${parent}`);
  await world.send(
    parent,
    { tool: "notify_user", input: { text: "The paint is dry." } },
    { tool: "show_document", input: { path: "notes.txt", title: "The notes" } },
    { delegate: await world.script({ command: "touch below", gate: "task" }, { text: "All is well below." }) },
    { command: "touch above" },
  );
  await expect(request).toContainText("touch above");
  await expect(timeline.getByRole("link", { name: "The notes notes.txt" })).toHaveAttribute("href", /pane=files&path=notes.txt/);
  await expect(timeline.getByText("The paint is dry.", { exact: true })).toBeAttached();
  await world.open("task");
  await expect(page.getByText("1 of 2")).toBeVisible();
  await expect(request).toContainText("touch above");
  await page.getByRole("button", { name: "Next request" }).click();
  await expect(request).toContainText("touch below");
  await checkScreen(page, "request-subagent");
  await request.getByRole("link", { name: "subagent" }).click();
  await request.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(request).toContainText("touch above");
  await expect(timeline.getByText("All is well below.")).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Subagent" })).toContainText("Finished");
  await checkScreen(page, "timeline-thread");
  await page.getByRole("link", { name: "Leave subagent" }).click();
  await expect(timeline.getByRole("link", { name: /^Subagent.*All is well below/ })).toBeInViewport();
});

test("a long command is read whole, and no press answers the next request", { tag: "@phone" }, async ({ page, world, agent }) => {
  const id = await world.session(agent);
  const [timeline, request] = [timelineOf(page), requestOf(page)];
  const details = request.getByRole("region", { name: "Details" });
  const allow = request.getByRole("button", { name: "Allow", exact: true });
  const long = `touch ${Array.from({ length: 500 }, (_, i) => `file-${1000 + i}`).join(" ")} end\u202ehidden\u200b`;
  await world.send(id, { command: long }, { commands: ["touch one", "touch two"] }, { limitResetsAt: "2040-01-02T12:00:00Z" });
  await world.visit(page, `/s/${id}`);

  await expect(details).toContainText(long.replace("\u202e", "U+202E").replace("\u200b", "U+200B"));
  await expect(allow).toBeEnabled();
  await expect(allow).toBeInViewport({ ratio: 1 });
  await checkScreen(page, "request-long");
  await details.press("End");
  await expect(details.getByText("U+200B")).toBeInViewport();
  await page.keyboard.down("Alt");
  await page.keyboard.down("x");

  // The key is still down, and repeats.
  await expect(details).toContainText(/touch (one|two)/);
  await expect(allow).toBeEnabled();
  await page.keyboard.down("x");
  await page.keyboard.up("x");
  await page.keyboard.up("Alt");
  await page.locator("#composer").fill("Half a thought");
  await page.keyboard.press("Alt+x");
  await page.locator("#composer").clear();
  const first = (await details.textContent()) ?? "";
  await checkScreen(page, "request-command");
  await allow.click();

  await expect(details).toContainText(first.includes("one") ? "touch two" : "touch one");
  await expect(allow).toBeEnabled();
  await allow.dispatchEvent("click", { detail: 2 });
  const rule = await request.getByRole("region", { name: "Rules" }).getByRole("listitem").allTextContents();
  await request.getByRole("button", { name: "Always allow" }).click();

  await expect(timeline.getByText(/It resets on Jan \d, 2040/)).toBeVisible();
  // A verdict names its command unless that is just above it, which depends on how the two were interleaved.
  const verdicts = timeline.getByRole("button", { name: /^(Run touch \w+ )?(Denied|Allowed|Always allowed)$/ });
  await expect(verdicts).toHaveText([/Denied$/, /Allowed$/, /Always allowed$/]);
  expect((await world.call("session.get", { appSessionId: id })).session?.allowedRules).toEqual(rule);
  await checkScreen(page, "timeline-limit");
});

test("two pages stay identical while the gateway dies and freezes", async ({ page, context, world, agent }) => {
  const id = await world.session(agent, "PERMISSION_MODE_FULL");
  const other = await context.newPage();
  const words = Array.from({ length: 150 }, (_, i) => `w${i}`).join(" ");
  await world.visit(page, `/s/${id}`);
  await world.visit(other, `/s/${id}`);
  await world.send(id, { preface: words, pace: 10e6, command: "echo between" }, { text: "Frozen and thawed.", gate: "thaw" });

  await expect(timelineOf(page)).toContainText("w3");
  await world.signal("gateway", "SIGKILL");
  await expect(timelineOf(page).getByText("Frozen", { exact: true })).toBeVisible();
  await expect(timelineOf(page).getByText("Working…")).toBeVisible();
  await world.signal("gateway", "SIGSTOP");
  try {
    await expect(page.getByRole("alert")).toContainText("Connection lost");
    await expect(timelineOf(page).getByText("Working…")).toHaveCount(0);
    await world.open("thaw");
    await checkScreen(page, "timeline-offline");
  } finally {
    await world.signal("gateway", "SIGCONT");
  }

  await expect(timelineOf(page).getByRole("article")).toHaveText([
    /Play/,
    words,
    /echo between/,
    "Frozen and thawed.",
    /Finished/,
  ]);
  await expect(timelineOf(other).getByRole("article")).toHaveText(await timelineOf(page).getByRole("article").allTextContents());
});

test("a run retries, stops and fails in plain sight", async ({ page, world }) => {
  world.stage.env.CLAUDE_CODE_MAX_RETRIES = "10";
  const appSessionId = await world.session("AGENT_CLAUDE", "PERMISSION_MODE_FULL");
  const timeline = timelineOf(page);
  const image = await readFile(new URL("../public/icon-192.png", import.meta.url));
  const attachment = { appSessionId, attachmentId: crypto.randomUUID() };
  const sha256 = createHash("sha256").update(image).digest("hex");
  await world.call("attachment.begin", { ...attachment, name: "icon.png", byteCount: image.length, sha256 });
  await world.call("attachment.upload", { ...attachment, dataBase64: image.toString("base64") });
  await world.write("long.txt", `${"word ".repeat(2000)}\n`);
  const text = await world.script({ read: world.path("long.txt") }, { status: 500 });
  await world.call("outbox.submit", {
    appSessionId,
    operationId: crypto.randomUUID(),
    text,
    attachmentIds: [attachment.attachmentId],
  });
  await world.visit(page, `/s/${appSessionId}`);

  await expect(timeline.getByRole("img", { name: "icon.png" })).toHaveJSProperty("naturalWidth", 192);
  await expect(timeline.getByText("Retrying…")).toBeVisible();
  await checkScreen(page, "timeline-retrying");
  const { session } = await world.call("session.get", { appSessionId });
  await world.call("run.interrupt", { appSessionId, runId: session?.activeRun?.id });
  await expect(timeline.getByRole("article").last()).toHaveText(/stopped/i);
  await world.send(appSessionId, { status: 400 });
  await expect(timeline.getByText("The run failed")).toBeVisible();
  await checkScreen(page, "timeline-failed");
  await timeline.getByRole("button", { name: "Read long.txt" }).click();
  await expect(timeline.getByRole("link", { name: "Open the whole output" })).toHaveAttribute("href", /pane=output/);
  await checkScreen(page, "timeline-tool");
});

test("a secret answer is hidden", { tag: "@phoneOnly" }, async ({ page, world }) => {
  const id = await world.session("AGENT_CODEX", "PERMISSION_MODE_PLAN");
  const [timeline, request] = [timelineOf(page), requestOf(page)];
  const options = ["None", "Later"].map((label) => ({ label, description: "" }));
  const questions = [
    { id: "user", header: "User", question: "Which user?", options },
    { id: "key", header: "Key", question: "Which key?", options, isSecret: true },
  ];
  await world.send(id, { tool: "request_user_input", input: { questions } });
  await world.visit(page, `/s/${id}`);

  const secret = request.getByRole("group", { name: "Which key?" }).getByLabel("Another answer");
  await expect(secret).toHaveAttribute("type", "password");
  await secret.fill("hunter2");
  await expect(request.getByRole("button", { name: "Skip" })).toBeEnabled();
  await expect(request.getByRole("button", { name: "Answer" })).toBeDisabled();
  await request.getByRole("group", { name: "Which user?" }).getByLabel("Later").check();
  await checkScreen(page, "request-secret");
  await secret.press("Enter");
  await expect(timeline.getByText("Finished")).toBeVisible();
  await expect(timeline).toContainText("LaterA secret, which is not kept.");
  expect((await world.requests()).at(-1)?.Body).toContain("hunter2");
});
