import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

/** A phone shows the list only on its first screen. */
async function sessionList(page: Page, isMobile: boolean) {
  if (isMobile) await page.getByRole("link", { name: "Sessions", exact: true }).click();
  return page.getByRole("navigation", { name: "Sessions" });
}

test("signs in with a link, once", async ({ page, browser, world }) => {
  await world.up();
  const { url } = JSON.parse(await world.homebase("open", "--no-open", "--json")) as { url: string };
  const hosts = new Set<string>();
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  await page.goto(url);
  await expect(page.getByRole("heading", { name: "Welcome to Homebase" })).toBeVisible();
  expect(page.url()).not.toContain("code");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Welcome to Homebase" })).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);
  expect([...hosts]).toEqual([new URL(url).host]);

  const stranger = await browser.newPage();
  await stranger.goto(url);
  await expect(stranger.getByText("homebase open")).toBeVisible();
  await checkScreen(stranger, "signed-out");
  await stranger.close();
});

test("the first run leads to a conversation from the terminal @phone", async ({ page, world }) => {
  const { env, home } = world.stage;
  const prompt = await world.script({ text: "Said in the terminal." });
  await world.run(env.HOMEBASE_CODEX_BIN ?? "", "exec", prompt);
  delete env.CLAUDE_CODE_OAUTH_TOKEN;
  await world.write(`${home}/<img src=x>/file`, "");
  await world.visit(page);
  await expect(page.getByText("Signed in · version")).toBeVisible();
  await expect(page.getByText("homebase login --agent claude")).toBeVisible();
  await checkScreen(page, "first-run");

  await page.getByRole("button", { name: "Add a project" }).click();
  await expect(page.getByRole("button", { name: "<img src=x>" })).toBeVisible();
  await page.getByRole("button", { name: "Up one folder" }).click();
  await expect(page.getByRole("button", { name: "project", exact: true })).toBeVisible();
  await checkScreen(page, "folder-picker");
  await page.getByRole("button", { name: "project", exact: true }).click();
  await page.getByRole("button", { name: "Add project" }).click();

  await expect(page.getByText(prompt)).toBeVisible();
  await checkScreen(page, "home");
  await page.getByRole("button", { name: "Import" }).click();
  await expect(page.getByText("Said in the terminal.")).toBeVisible();
});

test("one form starts a session in a new worktree @phone", async ({ page, world, agent, isMobile }) => {
  await world.write(".mcp.json", '{"mcpServers": {}}');
  await world.commit();
  await world.up();
  await world.homebase("project", "set", "--setup", "echo installing; false");
  await world.visit(page, "/new");
  const prompt = await world.script({ command: "pwd" }, { text: "I work in {result}" });
  await page.getByLabel("Task").fill(prompt);
  await page.reload();
  await expect(page.getByLabel("Task")).toHaveValue(prompt);

  await page.getByLabel("Worktree").selectOption("New worktree…");
  await page.getByLabel("New branch").fill("first try");
  await page.getByLabel("Agent", { exact: true }).selectOption(agent);
  await page.getByLabel("Permissions").selectOption("Full access");
  await checkScreen(page, "new-session");
  await page.getByRole("button", { name: "Trust project" }).click();
  await expect(page.getByRole("button", { name: "Trust project" })).toBeHidden();
  await page.getByRole("button", { name: "Start session" }).click();
  await expect(page.getByRole("alert").filter({ hasText: "first try" })).toBeVisible();

  await page.getByLabel("New branch").fill("second");
  await page.getByRole("button", { name: "Start session" }).click();
  await expect(page.getByText("use the worktree as it is")).toBeVisible();
  await expect(page.getByRole("log", { name: "Set-up" })).toContainText("installing");
  await checkScreen(page, "failed-setup");
  await page.getByRole("button", { name: "Start session" }).click();
  await expect(page.getByText(/I work in .*project\.worktrees\/second/)).toBeVisible();

  const list = await sessionList(page, isMobile);
  await expect(list.getByText("second", { exact: true })).toBeVisible();
  await expect(list.getByRole("link", { name: prompt })).toBeVisible();
});

test("a task starts after its set-up, even if its page is closed @phone", async ({ page, context, world, agent }) => {
  const done = world.path("../set-up-may-end");
  await world.commit();
  await world.call("project.add", { directory: world.stage.project, trusted: true });
  await world.homebase("project", "set", "--setup", `echo installing; until test -e '${done}'; do sleep 0.1; done`);
  await world.visit(page, "/new");
  const prompt = await world.script({ text: "Ready in the new worktree." });
  await page.getByLabel("Task").fill(prompt);
  await page.getByLabel("Worktree").selectOption("New worktree…");
  await page.getByLabel("New branch").fill("slow");
  await page.getByLabel("Agent", { exact: true }).selectOption(agent);
  await page.getByRole("button", { name: "Start session" }).click();

  const queue = page.getByRole("region", { name: "Queue" });
  await expect(page.getByRole("log", { name: "Set-up" })).toContainText("installing");
  await expect(page.getByRole("button", { name: "Stop set-up" })).toBeVisible();
  await expect(queue.getByRole("listitem")).toContainText(["Waits for the set-up"]);
  await expect(queue).not.toContainText("The queue is held");
  await checkScreen(page, "setting-up");
  const url = page.url();
  await page.close();

  const prompts = async () => (await world.requests()).map(({ Prompt }) => Prompt);
  expect(await prompts()).not.toContain(prompt);
  await world.write(done, "");
  await expect.poll(prompts).toContain(prompt);
  const later = await context.newPage();
  await later.goto(url);
  await expect(later.getByText("Ready in the new worktree.")).toBeVisible();
  await expect(later.getByRole("log", { name: "Set-up" })).toBeHidden();
});

test("the list marks sessions, and finds them @phone", async ({ page, world, agent, isMobile }) => {
  const [asking, failing, working, finishing] = [
    await world.session(agent),
    await world.session(agent),
    await world.session(agent),
    await world.session(agent),
  ];
  await world.visit(page);
  const list = page.getByRole("navigation", { name: "Sessions" });
  await expect(list.getByRole("link", { name: /^New session \d/ })).toHaveCount(4);
  const entry = (prompt: string) => list.getByRole("link", { name: prompt });
  const marked = {
    "Waiting for you": await world.send(asking, { command: "touch file" }),
    Failed: await world.send(failing, { status: 500 }),
    Working: await world.send(working, { text: "Still thinking.", gate: "never" }),
    Unread: await world.send(finishing, { text: "The albatross has landed." }),
  };
  for (const [name, prompt] of Object.entries(marked)) await expect(entry(prompt).getByRole("img", { name })).toBeVisible();
  await expect(page).toHaveTitle("(1) Homebase");
  await checkScreen(page, "sessions");

  await list.getByRole("link", { name: "Search" }).click();
  await page.getByRole("searchbox").fill("albatr");
  const hit = page.getByRole("link", { name: "The albatross has landed." });
  await expect(hit).toBeVisible();
  await checkScreen(page, "search");
  await hit.click();
  await expect(page).toHaveURL(new RegExp(`/s/${finishing}`));
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("albatr");
  await page.goForward();

  const choose = async (name: string) => {
    await page.getByRole("button", { name: "Session actions" }).click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Rename");
  await page.getByLabel("Title").fill("<b>Birds</b>");
  await checkScreen(page, "rename");
  await page.getByRole("button", { name: "Rename" }).click();
  await expect(page.getByRole("heading", { name: "<b>Birds</b>" })).toBeVisible();
  const saving = page.waitForEvent("download");
  await choose("Export as Markdown");
  expect(await readFile(await (await saving).path(), "utf8")).toContain("The albatross has landed.");

  await sessionList(page, isMobile);
  await expect(entry("Birds")).toBeVisible();
  await expect(entry("Birds").getByRole("img")).toHaveCount(0);
  await entry("Birds").click();
  await choose("Archive");
  await expect(page.getByText("Archived ·")).toBeVisible();
  await sessionList(page, isMobile);
  await expect(entry("Birds")).toHaveCount(0);

  await list.getByRole("link", { name: "Search" }).click();
  await page.getByRole("link", { name: "Birds" }).click();
  await choose("Delete");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page).toHaveURL(/\/$/);
  expect((await world.call("session.list", { archived: true })).sessions).toEqual([]);
});

test("the keyboard reaches every screen", async ({ page, world, agent }) => {
  const [older, newer] = [await world.session(agent), await world.session(agent)];
  await world.visit(page, `/s/${newer}`);
  await expect(page.locator('nav a[href^="/s/"]')).toHaveCount(2);
  const steps = {
    "Alt+ArrowDown": older,
    "Alt+F": "pane=files",
    "Alt+C": "pane=changes",
    "Alt+N": "/new",
    "Control+k": "/search",
  };
  for (const [keys, place] of Object.entries(steps)) {
    await page.keyboard.press(keys);
    await expect(page).toHaveURL(new RegExp(place));
  }
  await page.getByRole("heading", { name: "Search" }).click();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await checkScreen(page, "shortcuts");
});

test("the session's menu loads at its first press, and takes the keyboard", async ({ page, world, agent }) => {
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await world.visit(page, `/s/${await world.session(agent)}`);
  const button = page.getByRole("button", { name: "Session actions" });
  await expect(page.getByText("No messages yet")).toBeVisible();
  expect(requested.filter((url) => url.includes("Menu"))).toEqual([]);
  for (const press of ["first", "second"]) {
    await button.press("Enter");
    await expect(page.getByRole("menuitem", { name: "Rename" }), `after the ${press} press`).toBeFocused();
    await checkScreen(page, `menu-${press}`);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("menu")).toBeHidden();
    await expect(button).toBeFocused();
  }
});

test("a request shows behind no pane @phoneOnly", async ({ page, world, agent }) => {
  const session = await world.session(agent);
  await world.visit(page, `/s/${session}?pane=files`);
  await world.send(session, { command: "touch file" });
  await page.getByRole("link", { name: "Answer" }).click();
  await expect(page.getByRole("button", { name: "Allow", exact: true })).toBeInViewport();
});

test("leaving a screen does not put it behind the back button @phoneOnly", async ({ page, world, agent }) => {
  await world.session(agent);
  await world.visit(page, "/settings");
  await page.getByRole("link", { name: "Sessions", exact: true }).click();
  await page.locator('nav a[href^="/s/"]').click();
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByRole("link", { name: "Close pane" }).click();
  await expect(page).toHaveURL(/\/s\/[\w-]+$/);
  await page.goBack();
  await expect(page).toHaveURL(/\d\/$/);
});
