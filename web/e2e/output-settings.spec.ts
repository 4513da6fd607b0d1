import { checkScreen, expect, test } from "./fixtures";

test("settings show usage and health, and change profiles, projects, storage and theme @phone", async ({
  page,
  world,
  agent,
}) => {
  const id = await world.session(agent, "PERMISSION_MODE_FULL");
  await world.visit(page, "/settings");
  const entry = (text: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await expect(page.getByText("No readings yet")).toBeVisible();
  await expect(entry("Signed in")).toHaveCount(2);
  await checkScreen(page, "settings-empty");

  await world.play(id, { command: "echo kept", usedPercent: 15 }, { text: "Done.", usedPercent: 15 });
  await world.play(id, { text: "Done.", usedPercent: 62 });
  await page.reload();
  await expect(entry("5-hour limit").last()).toContainText(/Resets .*62%/);
  await expect(page.getByRole("img", { name: "used over time" }).locator("path:has(title)")).toHaveAttribute(
    "d",
    / 85.*V38H100$/,
  );

  await button("Add profile").click();
  await page.getByLabel("Agent").selectOption("Codex");
  await page.getByLabel("Name").fill("work");
  await checkScreen(page, "settings-add-profile");
  await button("Add").click();
  await expect(entry("Codex · work")).toContainText("homebase login --agent codex --profile work");
  await checkScreen(page, "settings");
  await button("Remove work").click();
  await button("Remove").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(entry("Codex · work")).toBeHidden();

  await page.getByRole("button", { name: /^Edit / }).click();
  await page.getByLabel("Trust", { exact: true }).selectOption("Trusted");
  await page.getByLabel("Set-up command").fill("npm ci");
  await page.getByLabel("New sessions").selectOption("own");
  await page.getByLabel("Permissions").selectOption("Plan");
  await checkScreen(page, "settings-project");
  await button("Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const project = async () => (await world.call("project.list", {})).projects[0];
  expect(await project()).toMatchObject({
    trust: "TRUST_GRANTED",
    settings: { setupCommand: "npm ci", defaults: { agent: "AGENT_CLAUDE", permissionMode: "PERMISSION_MODE_PLAN" } },
  });
  await page.getByRole("button", { name: /^Edit / }).click();
  await page.getByLabel("New sessions").selectOption("none");
  await button("Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await project())?.settings?.defaults).toMatchObject({
    agent: "AGENT_UNSPECIFIED",
    permissionMode: "PERMISSION_MODE_UNSPECIFIED",
  });

  await expect(entry("in 1 output")).toBeVisible();
  await button("Prune…").click();
  await page.getByLabel("Delete").selectOption("All finished output");
  await button("Delete output").click();
  await expect(entry("No output is stored")).toBeVisible();

  await world.signal("preview", "SIGKILL");
  await expect(entry("preview")).toContainText("Healthy · restarted once");
  await page.getByLabel("Theme").scrollIntoViewIfNeeded();
  await checkScreen(page, "settings-services");
  await page.getByLabel("Theme").selectOption("Dark");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
