import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkScreen, expect, test } from "./fixtures";

test("a message that a hook blocks waits for an edit, and the others go on", { tag: "@phone" }, async ({ page, world }) => {
  const command = "if grep -q password; then echo 'No secrets, please.' >&2; exit 2; fi";
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] };
  await mkdir(join(world.stage.home, ".claude"), { recursive: true });
  await writeFile(join(world.stage.home, ".claude", "settings.json"), JSON.stringify({ hooks }));
  const id = await world.session("AGENT_CLAUDE");
  await world.homebase("send", id, await world.script({ text: "First.", gate: "first" }));
  await world.homebase("send", id, "My password is swordfish.");
  await world.homebase("send", id, await world.script({ text: "The one behind." }));
  await world.open("first");
  await world.visit(page, `/s/${id}`);

  const queue = page.getByRole("region", { name: "Queue" });
  await expect(queue).toContainText("A hook blocked the message: No secrets, please.");
  await expect(page.getByText("Blocked by a hook")).toBeVisible();
  await checkScreen(page, "blocked");
  await queue.getByRole("button", { name: "Send the others" }).click();
  await expect(page.getByText("The one behind.")).toBeVisible();
  await expect(queue.getByRole("listitem")).toHaveText(/swordfish.*Blocked.*No secrets, please\./);

  await queue.getByRole("button", { name: "Edit" }).click();
  await expect(queue.getByRole("button", { name: "Send unchanged" })).toBeVisible();
  await queue.getByRole("textbox").fill(await world.script({ text: "That is better." }));
  await queue.getByRole("button", { name: "Send", exact: true }).click();
  await expect(page.getByText("That is better.")).toBeVisible();
  await expect(queue.getByRole("listitem")).toHaveCount(0);
});
