import { checkScreen, expect, test } from "./fixtures";

test("all commands are searched as shown, and the viewer follows a running one @phone", async ({ page, world }) => {
  const warnings = Array.from({ length: 250 }, (_, i) => `\x1b[33mwarning\x1b[0m: file ${i + 1}\n`);
  await world.write("first", `ok\n${warnings.join("")}`);
  await world.write("second", "echo begun; until [ -e go ]; do sleep 0.1; done; echo warning: file late; sleep 600");
  const id = await world.session("AGENT_CLAUDE", "PERMISSION_MODE_FULL");
  await world.play(id, { command: "cat first" });
  await world.send(id, { command: "sh second" });
  await world.visit(page, `/s/${id}`);
  await expect(page.getByText("begun")).toBeVisible();

  const pane = page.getByRole("region", { name: "Pane" });
  const button = (name: string) => pane.getByRole("button", { name, exact: true });
  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name: "Search command output" }).click();
  await pane.getByRole("searchbox").fill("warning: file");
  await pane.getByRole("searchbox").press("Enter");
  await expect(pane.getByText("The command is still running.")).toBeVisible();
  await checkScreen(page, "output-all-commands");
  await button("Show more").click();
  await expect(pane.getByText("warning: file 150")).toBeVisible();
  await expect(pane.getByRole("heading", { name: "cat first" })).toHaveCount(1);

  await pane.getByText("warning: file 2", { exact: true }).click();
  await expect(pane.getByText("Line 3 · 2 of 250")).toBeVisible();
  await expect(pane.locator("mark")).toHaveText("warning: file");
  await expect(pane.locator("mark")).toBeInViewport();
  await checkScreen(page, "output-match-in-colour");
  await button("Previous match").click();
  await expect(pane.getByText("Line 2 · 1 of 250")).toBeVisible();
  await button("Previous match").click();
  await expect(pane.getByText("Line 251 · 250 of 250")).toBeVisible();
  await expect(pane.locator("mark")).toBeInViewport();

  await pane.getByRole("link", { name: "Search all commands" }).click();
  await pane.getByRole("link", { name: "sh second" }).click();
  await expect(pane.getByText("No matches")).toBeVisible();
  await world.write("go", "");
  await expect(pane.getByText("Line 2 · 1 of 1")).toBeVisible();
  await expect(pane.locator("mark")).toHaveText("warning: file");
});

test("copying all of the viewer gives all of the output", async ({ page, world, context }) => {
  const text = Array.from({ length: 20_000 }, (_, i) => `line ${i + 1}\n`).join("");
  await world.write("log", text);
  const id = await world.session("AGENT_CLAUDE", "PERMISSION_MODE_FULL");
  await world.play(id, { command: "cat log; sleep 0.5" });
  const row = (await world.call("timeline.list", { appSessionId: id })).rows.find((row) => row.command);
  await world.visit(page, `/s/${id}?pane=output&output=${row?.id}`);
  const log = page.getByRole("region", { name: "Pane" }).getByRole("log");
  await expect(log).toContainText("line 20000");

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await log.press("ControlOrMeta+a");
  await log.press("ControlOrMeta+c");
  await expect(page.getByText("Copied all the text")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text);
});
