import { rename } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const folderField = (page: Page) => page.getByRole("textbox", { name: "Folder" });
const directories = async (world: World) => (await world.call("project.list", {})).projects.map(({ directory }) => directory);

async function renameProject(world: World): Promise<string> {
  const renamed = world.path("../renamed");
  await rename(world.stage.project, renamed);
  world.stage.project = renamed;
  return renamed;
}

test("Enter in the picker does not add the home folder", async ({ page, world }) => {
  await world.visit(page);
  for (const path of ["~/", world.stage.home, "/"]) {
    await button(page, "Add a project").click();
    await folderField(page).fill(path);
    await folderField(page).press("Enter");
    await expect(page.getByRole("alert")).toContainText("your whole home folder");
    await button(page, "Close").click();
  }
  await button(page, "Add a project").click();
  await folderField(page).fill(world.stage.project);
  await folderField(page).press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await directories(world)).toEqual([world.stage.project]);
});

test("a session offers to follow its folder, and outlives its project @phone", async ({ page, world, agent }) => {
  const session = await world.session(agent);
  await world.visit(page, `/s/${session}`);
  await world.play(session, { text: "Before the move." });
  await expect(page.getByText("Before the move.")).toBeVisible();
  const renamed = await renameProject(world);
  await world.send(session, { text: "After the move." });
  await expect(page.getByText("Has it moved?")).toBeVisible();
  await checkScreen(page, "project-missing");

  await button(page, "Locate folder").click();
  await folderField(page).fill(renamed);
  await checkScreen(page, "project-move");
  await button(page, "Use renamed").click();
  await expect(page.getByText("Has it moved?")).toBeHidden();
  await world.homebase("queue", "resume", session);
  await expect(page.getByText("After the move.")).toBeVisible();
  await expect.poll(async () => (await world.call("session.get", { appSessionId: session })).session?.activeRun).toBeFalsy();

  await world.visit(page, "/settings");
  await button(page, "Remove renamed").scrollIntoViewIfNeeded();
  await checkScreen(page, "project-settings");
  await button(page, "Remove renamed").click();
  await checkScreen(page, "project-remove");
  await button(page, "Remove").click();
  await expect(page.getByText("No projects yet")).toBeVisible();

  await world.visit(page, `/s/${session}`);
  await expect(page.getByText("Before the move.")).toBeVisible();
  await button(page, "Add it again").click();
  await expect(button(page, "Add it again")).toBeHidden();
  expect(await directories(world)).toEqual([renamed]);
});

test("a paired device locates a project that has moved", async ({ phone, world }) => {
  await world.call("project.add", { directory: world.stage.project, trusted: true });
  const renamed = await renameProject(world);
  await phone.reload();
  await expect(button(phone, "Locate folder")).toBeVisible();
  await checkScreen(phone, "home-missing");
  await button(phone, "Locate folder").click();
  await expect(phone.getByText("Trust it again on")).toBeVisible();
  await folderField(phone).fill(renamed);
  await button(phone, "Use renamed").click();
  await expect(phone.getByRole("link", { name: "Start a session" })).toBeVisible();
  expect(await directories(world)).toEqual([renamed]);
});

test("a session works in a subfolder @phone", async ({ page, world, agent }) => {
  await world.write("apps/shop/cart.ts", "export const otter = 1;");
  await world.write("apps/.mcp.json", '{"mcpServers": {}}');
  await world.write("packages/button.ts", "");
  await world.call("project.add", { directory: world.stage.project });
  await world.visit(page, "/new");
  await page.getByLabel("Task").fill(await world.script({ command: "pwd" }, { text: "See [the cart](cart.ts) in {result}" }));
  await page.getByLabel("Agent", { exact: true }).selectOption(agent);
  await page.getByLabel("Permissions").selectOption("Full access");
  await page.getByLabel("Work in").selectOption("Another folder…");
  await button(page, "Up one folder").click();
  await expect(button(page, "project")).toBeVisible();
  await page.getByRole("button", { name: /^Work in / }).click();
  await expect(page.getByRole("alert")).toContainText("No agent can work in the folder");
  for (const name of ["project", "apps", "shop", "Work in shop"]) await button(page, name).click();
  await expect(page.getByText("apps/.mcp.json")).toBeVisible();
  await checkScreen(page, "new-session-subfolder");

  await button(page, "Start session").click();
  await expect(page.getByText(/See the cart in .*apps\/shop/s)).toBeVisible();
  await expect(page.getByText("· apps/shop ·")).toBeVisible();
  const message = page.getByRole("combobox", { name: "Message" }).or(page.getByRole("textbox", { name: "Message" }));
  for (const [name, mention] of Object.entries({ "cart.ts": "@cart.ts ", "button.ts": "@../../packages/button.ts " })) {
    await message.fill(`@${name}`);
    await page.getByRole("option", { name }).click();
    await expect(message).toHaveValue(mention);
  }
  await checkScreen(page, "session-subfolder");
  await page.getByRole("link", { name: "the cart" }).click();
  await expect(page.getByText("otter")).toBeVisible();
});
