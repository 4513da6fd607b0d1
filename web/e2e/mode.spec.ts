import { join } from "node:path";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

async function permissions(page: Page) {
  const select = page.getByRole("combobox", { name: "Permissions" });
  await page.getByRole("button", { name: "Stop", exact: true }).waitFor();
  if (!(await select.isVisible())) await page.getByRole("button", { name: /^Options/ }).click();
  return select;
}

test("a change of mode says what it does to a running turn", { tag: "@phone" }, async ({ page, world }) => {
  const id = await world.session("AGENT_CODEX");
  await world.send(id, { text: "Working on it.", gate: "never" });
  await world.visit(page, `/s/${id}`);
  await expect(page.getByText("Working", { exact: true }).first()).toBeVisible();
  const select = await permissions(page);

  await select.selectOption({ label: "Full access" });
  await expect(page.getByText("The new mode applies from the next turn.")).toBeVisible();
  await checkScreen(page, "mode-raised");

  await select.selectOption({ label: "Plan" });
  const dialog = page.getByRole("dialog", { name: "Switch to Plan?" });
  await expect(dialog).toContainText("this stops the turn");
  await checkScreen(page, "mode-lowered");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(select).toHaveValue("PERMISSION_MODE_FULL");

  await select.selectOption({ label: "Plan" });
  await dialog.getByRole("button", { name: "Switch" }).click();
  await expect(page.getByText("its permission mode was lowered").first()).toBeVisible();
  await expect(select).toHaveValue("PERMISSION_MODE_PLAN");
});

test("the settings say what pays, and let the user choose", { tag: "@phone" }, async ({ page, world }) => {
  const claudeAiOauth = { accessToken: "own", scopes: ["user:inference"], subscriptionType: "max", expiresAt: Date.now() + 1e9 };
  await world.write(join(world.stage.home, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth }));
  delete world.stage.env.CLAUDE_CODE_OAUTH_TOKEN;
  world.stage.env.ANTHROPIC_API_KEY = "exported";
  await world.visit(page, "/settings");

  await expect(page.getByText("Billed to the Claude Max subscription")).toBeVisible();
  await checkScreen(page, "settings-payer");
  await page.getByRole("combobox", { name: "Pay with" }).selectOption({ label: "ANTHROPIC_API_KEY" });
  await expect(page.getByText("Billed to the API key in ANTHROPIC_API_KEY")).toBeVisible();
});
