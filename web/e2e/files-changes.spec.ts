import { checkScreen, expect, test } from "./fixtures";

const numbered = (count: number, word: string) => Array.from({ length: count }, (_, i) => `${word} number ${i + 1}\n`).join("");

test("the three diffs, with a comment and a commit that reach the model @phone", async ({ page, world, agent, isMobile }) => {
  await world.write("price.ts", `// Prices are in cents.\nexport function price(net: number) {\n  return net * 1.19;\n}\n`);
  await world.write("old.txt", "Obsolete\n");
  await world.commit();
  await world.run("git", "switch", "--create", "taxes");
  await world.write("committed.txt", "On the branch\n");
  await world.commit();
  const id = await world.session(agent, "PERMISSION_MODE_FULL");
  await world.play(id, { edit: { path: world.path("earlier.txt"), new: "From an earlier turn" } });

  await world.visit(page, `/s/${id}?pane=changes`);
  const pane = page.getByRole("region", { name: "Pane" });
  const diffs = pane.getByRole("region", { name: "Diffs" });
  const heading = (path: string) => diffs.getByRole("button", { name: new RegExp(`^${path}`) });
  const scrollToEnd = (text: string) =>
    expect(async () => {
      await diffs.evaluate((list) => list.scrollTo(0, list.scrollHeight));
      expect(await diffs.textContent()).toContain(text);
    }).toPass();

  await test.step("the last turn follows the runs, and has the whole of a long edit", async () => {
    await expect(diffs).toContainText("From an earlier turn");
    await world.play(
      id,
      { read: world.path("price.ts") },
      { edit: { path: world.path("price.ts"), old: "  return net * 1.19;", new: "  return Math.round(net * 1.2);" } },
      { edit: { path: world.path("rates.txt"), new: numbered(800, "rate").trimEnd() } },
      { command: "rm old.txt" },
    );
    await expect(heading("price.ts")).toContainText("+1 −1");
    await expect(heading("rates.txt")).toContainText("+800");
    await expect(pane).toContainText("2 files");
    await expect(pane).toContainText("Changes made by commands show only in the working tree.");
    await checkScreen(page, "last-turn");
    await scrollToEnd("rate number 800");
  });

  await test.step("the branch", async () => {
    await pane.getByRole("link", { name: "Branch" }).click();
    await expect(pane).toContainText("1 file +1 Commits since main.");
    await expect(diffs).toContainText("On the branch");
  });

  await test.step("the working tree, where a huge diff stays virtual", async () => {
    await world.write("table.txt", numbered(40_000, "row"));
    await pane.getByRole("link", { name: "Working tree" }).click();
    await pane.getByRole("button", { name: "Fold all" }).click();
    await expect(heading("old.txt")).toContainText("deleted");
    await heading("table.txt").click();
    await scrollToEnd("This is only the start of the diff.");
    await diffs.getByRole("button", { name: "Show all of it" }).click();
    await scrollToEnd("row number 40000");
    expect(await diffs.locator("code").count()).toBeLessThan(1000);
    await pane.getByRole("button", { name: "Fold all" }).click();
  });

  await test.step("a comment and Commit go to the composer", async () => {
    await heading("price.ts").click();
    await diffs.getByRole("button", { name: "Comment on line 3" }).click();
    await diffs.getByRole("textbox", { name: "Comment" }).fill("Name this rate.");
    await diffs.getByRole("button", { name: "Add to message" }).click();
    await expect(diffs).toContainText("In your next messageName this rate.");
    await diffs.getByRole("button", { name: "Comment on removed line 3" }).click();
    await checkScreen(page, "changes");

    await pane.getByRole("button", { name: "Commit" }).click();
    await expect(pane).toBeVisible({ visible: !isMobile });
    const composer = page.locator("#composer");
    await expect(composer).toHaveValue(/^Commit the changes/);
    await composer.fill(`${await composer.inputValue()} Leave out table.txt.`);
    await page.getByRole("button", { name: "Send", exact: true }).click();
    const heard = async () => (await world.requests()).flatMap(({ Body }) => Body.match(/Leave out table[^"]*/) ?? []).at(0);
    await expect.poll(heard).toMatch(/price\.ts:3\\n> +return Math\.round\(net \* 1\.2\);\\n\\nName this rate\./);
  });

  await test.step("a subagent's edit belongs to the turn, and Push is a prompt too", async () => {
    await expect
      .poll(async () => (await world.call("session.get", { appSessionId: id })).session?.state)
      .toBe("SESSION_STATE_IDLE");
    await page.goto(new URL("?pane=changes", page.url()).href);
    await expect(pane).toContainText("No edits in the last turn");
    await world.play(id, { delegate: await world.script({ edit: { path: world.path("notes.txt"), new: "From a subagent" } }) });
    await expect(diffs).toContainText("From a subagent");
    await pane.getByRole("button", { name: "Push" }).click();
    await expect(page.locator("#composer")).toHaveValue(/^Push this branch/);
  });
});
