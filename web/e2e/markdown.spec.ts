import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";
import type { World } from "./world";

const icon = (size: number) => readFile(resolve(import.meta.dirname, `../public/icon-${size}.png`));
const filler = "More words.\n\n".repeat(60);

const readme = String.raw`---
title: Shop
---
<h1 align="center"><img src="art/logo.png" width="48" alt="Logo: a shop"></h1>
<!-- A secret remark -->

Read [the end](#the-end), [the keys](/docs/web.md#keys) or a note[^1]. Press <kbd>Esc</kbd>. It costs $5 and $10, or \(a_1^2\).

> [!WARNING]
> **请先备份。**然后

$$
\pmb{x} = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a} \label{root}
$$

<details><summary>More</summary><p>Folded away</p></details>

- [x] Done

~~~go
func main() {}
~~~

${filler}## The end

${filler}[^1]: The note.
`;

async function readsRight(page: Page, world: World, view: string): Promise<void> {
  await world.write("README.md", readme);
  await world.write("docs/web.md", `# Web\n\n${filler}## Keys\n\n${filler}`);
  await world.write("art/logo.png", await icon(192));
  await world.call("project.add", { directory: world.stage.project });
  const place = new URLSearchParams({ dir: world.stage.project, pane: "files", path: "README.md" });
  await page.evaluate((to) => history.pushState(null, "", to), `${view}?${place}`);
  const article = page.getByRole("region", { name: "Pane" }).getByRole("article");

  const logo = article.getByRole("img", { name: "Logo: a shop" });
  await expect(logo).toHaveJSProperty("naturalWidth", 192);
  await expect(logo).toHaveCSS("width", "48px");
  await expect(article.getByRole("row")).toHaveText("titleShop");
  await expect(article.locator("math")).toHaveCount(2);
  await expect(article).toContainText("It costs $5 and $10");
  await expect(article).not.toContainText("secret");
  await expect(article.getByText("Folded away")).toBeHidden();
  await expect(article.getByText("func", { exact: true })).toBeVisible();
  await expect(article.locator("[id]")).toHaveCount(0);
  await checkScreen(page, "document");

  await world.write("art/logo.png", await icon(512));
  await expect(logo).toHaveJSProperty("naturalWidth", 512);

  for (let i = 0; i < 2; i++) {
    await article.getByRole("link", { name: "the end" }).click();
    await expect(article.getByRole("heading", { name: "The end" })).toBeInViewport();
  }
  await article.getByRole("link", { name: "1", exact: true }).click();
  await expect(article.getByText("The note.")).toBeInViewport();
  await article.getByRole("link", { name: "the keys" }).click();
  await expect(article.getByRole("heading", { name: "Keys" })).toBeInViewport();
}

test("a document reads as on GitHub", async ({ page, world }) => {
  await world.visit(page);
  await readsRight(page, world, "/view");
});

test("a document reads as on GitHub through a relay @phoneOnly", async ({ phone, world }) => {
  await readsRight(phone, world, "/view#");
});
