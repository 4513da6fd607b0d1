import { expect, test } from "./fixtures";

test.use({ userAgent: "Mozilla/5.0 (Android 14; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0" });

test("Firefox is asked for lasting storage once, after a tap @phoneOnly", async ({ page, world, relay: _ }) => {
  let prompts = 0;
  await page.exposeFunction("showPrompt", () => prompts++);
  await page.addInitScript("StorageManager.prototype.persist = async () => { await showPrompt(); return false }");
  await world.pair(page);
  const keep = page.getByRole("button", { name: "Keep it" });
  await expect(keep).toBeVisible();
  expect(prompts).toBe(0);
  await keep.click();
  await expect.poll(() => prompts).toBe(1);

  await page.goto(new URL("/settings", page.url()).href);
  await expect(page.getByRole("heading", { name: "Usage" })).toBeVisible();
  await expect(keep).toHaveCount(0);
  expect(prompts).toBe(1);
});

test("a paired page starts without navigator.storage @phoneOnly", async ({ page, world, relay }) => {
  await page.addInitScript("delete Navigator.prototype.storage");
  await world.pair(page);
  await page.goto(`${relay.url}/settings`);
  await expect(page.getByRole("heading", { name: "Usage" })).toBeVisible();
});
