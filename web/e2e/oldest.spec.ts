import { expect, test } from "./fixtures";
import { keepToOldestBrowsers } from "./oldest";

for (const paired of [false, true]) {
  const where = paired ? "through a relay @phoneOnly" : "at the computer";
  test(`the oldest browsers have all that the app needs, ${where}`, async ({ page, context, world, relay, agent }) => {
    await keepToOldestBrowsers(context);
    const id = await world.session(agent);
    await world.write("notes.md", "# Notes\n\n[A page](https://example.com/)");
    if (paired) {
      await world.pair(page);
      await page.goto(`${relay.url}/s/${id}`);
    } else {
      await world.visit(page, `/s/${id}`);
    }
    expect(await page.evaluate(() => ["any" in AbortSignal, "checkVisibility" in document.body])).toEqual([false, false]);

    const field = page.getByRole("textbox", { name: "Message" });
    const height = () => field.evaluate((area) => area.clientHeight);
    const oneLine = await height();
    await field.fill("One\nTwo\nThree\nFour");
    expect(await height()).toBeGreaterThan(2 * oneLine);
    await field.fill(await world.script({ command: "touch made; seq 50" }, { text: "See [the notes](notes.md)." }));
    await page.getByRole("button", { name: "Send", exact: true }).click();
    await expect.poll(height).toBe(oneLine);

    await expect(page.getByRole("button", { name: "Allow", exact: true })).toBeEnabled();
    await page.keyboard.press("Alt+y");
    await page.getByRole("link", { name: "the notes" }).click();
    await expect(page.getByRole("region", { name: "Pane" }).getByRole("link", { name: "A page" })).toBeVisible();
    const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
    expect(await saved.failure()).toBeNull();

    await page.goto(new URL("/settings", page.url()).href);
    await expect(page.getByRole("heading", { name: "Usage" })).toBeVisible();
  });
}

test("an older browser is told so", async ({ page, world }) => {
  const notice = page.getByText("This browser is too old for Homebase");
  await world.visit(page);
  await expect(page.getByRole("main")).toBeVisible();
  await expect(notice).toBeHidden();

  // To a browser, a selector that came after it is like one that does not exist.
  await page.route("**/*.css", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replaceAll(":has(", ":unknown(") });
  });
  await page.reload();
  await expect(notice).toBeVisible();
  await expect(page.getByRole("main")).toBeHidden();
});
