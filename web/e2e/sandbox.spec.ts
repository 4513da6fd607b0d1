import { checkScreen, expect, test } from "./fixtures";

test("a command that Codex's sandbox stops says how to run it", { tag: "@phoneOnly" }, async ({ page, world }) => {
  const id = await world.session("AGENT_CODEX", "PERMISSION_MODE_ASK");
  await world.send(id, { command: "touch ~/outside" });
  await world.visit(page, `/s/${id}`);
  await page.getByRole("button", { name: "Allow", exact: true }).click();

  const advice = page.getByText(/sandbox probably stopped this.*switch the session to Accept edits/);
  await expect(advice).toBeVisible();
  await checkScreen(page, "timeline-sandbox");
  await page.getByRole("button", { name: /^touch ~\/outside/ }).click();
  await expect(advice).toBeVisible();
});
