import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

/** Returns the marked words that are on top at their place on the screen. */
function marksInView(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...(CSS.highlights.get("found") ?? [])]
      .filter((range): range is Range => range instanceof Range)
      .filter((range) => {
        const { x, y, width, height } = range.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2)?.contains(range.startContainer);
      })
      .map(String),
  );
}

test("a search opens at its words, and finds every title", { tag: "@phone" }, async ({ page, world }) => {
  const filler = "Nothing to see.\n\n".repeat(80);
  const id = await world.session("AGENT_CODEX", "PERMISSION_MODE_FULL");
  await world.play(id, { text: `${filler}请先备份数据库，再用**Café**重启。\n\n${filler}` });
  const code = `${filler}\`\`\`js\nconst wide = ${"1 + ".repeat(80)}albatross;\n\`\`\`\n\n${filler}`;
  await world.play(id, { delegate: await world.script({ text: code }) }, { text: "Done." });
  for (let i = 0; i < 7; i++) {
    await world.call("session.update", { appSessionId: await world.session("AGENT_CODEX"), title: `迁移 ${i}`, archived: true });
  }
  await world.visit(page, "/search");
  const search = async (query: string) => page.getByRole("searchbox").fill(query);

  await search("迁移");
  await expect(page.getByRole("link", { name: /迁移 \d/ })).toHaveCount(7);

  await search("数据 cafe");
  await page.getByRole("link", { name: /请先备份数据库/ }).click();
  await expect.poll(() => marksInView(page)).toEqual(["数据", "Café"]);
  await checkScreen(page, "search-marked");

  await page.goBack();
  await search("albatr");
  await page.getByRole("link", { name: /albatross/ }).click();
  await expect(page).toHaveURL(/thread=/);
  await expect.poll(() => marksInView(page)).toEqual(["albatross"]);
});

test("fields take what people paste", async ({ page, world }) => {
  await world.write("src/a.ts", Array.from({ length: 300 }, (_, i) => `// Line ${i + 1}.\n`).join(""));
  await world.visit(page);
  await page.getByRole("button", { name: "Add a project" }).click();
  const folder = page.getByRole("textbox", { name: "Folder" });
  await folder.fill(`~/ '${world.stage.project}' `);
  await folder.press("Enter");
  await expect(folder).toBeHidden();
  expect((await world.call("project.list", {})).projects).toHaveLength(1);

  await world.visit(page, `/s/${await world.session("AGENT_CODEX")}?pane=files`);
  const finder = page.getByRole("searchbox", { name: "Find a file" });
  await finder.fill(`${world.path("src/a.ts")}:200:7`);
  await finder.press("Enter");
  const line = page.getByRole("region", { name: "Source" }).locator("[aria-current=true]");
  await expect(line).toContainText("Line 200.");
  await expect(line).toBeInViewport();

  await page.locator("#composer").focus();
  await page.evaluate(() => document.execCommand("insertText", false, "Half \ud83d of one"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("Half \ufffd of one");
});
