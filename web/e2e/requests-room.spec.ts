import type { Locator, Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

const requestOf = (page: Page) => page.getByRole("form", { name: "Request" });
const buttonOf = (page: Page, name: string) => requestOf(page).getByRole("button", { name, exact: true });
const detailsOf = (page: Page) => requestOf(page).getByRole("region", { name: "Details" });

/** Safari leaves the page its size, and lays the keyboard over it. */
async function coverWithKeyboard(page: Page, height: number): Promise<void> {
  await page.evaluate((height) => {
    Object.defineProperty(visualViewport, "height", { value: height, configurable: true });
    visualViewport?.dispatchEvent(new Event("resize"));
  }, height);
}

const screens = [
  { name: "landscape", width: 844, height: 340, uncovered: 340 },
  { name: "keyboard", width: 390, height: 360, uncovered: 360 },
  { name: "ios-keyboard", width: 390, height: 844, uncovered: 360 },
];

async function expectInSight(target: Locator, uncovered: number): Promise<void> {
  await expect(target).toBeInViewport({ ratio: 1 });
  const box = await target.boundingBox();
  expect((box?.y ?? 0) + (box?.height ?? 0)).toBeLessThanOrEqual(uncovered);
}

for (const { name, width, height, uncovered } of screens) {
  test(`a request shows what it asks for, in ${name} @phoneOnly`, async ({ page, world }) => {
    const id = await world.session("AGENT_CLAUDE");
    await world.write("../outside.txt", "");
    const numbers = Array.from({ length: 40 }, (_, i) => i);
    await world.send(
      id,
      { command: "touch short" },
      { command: `touch first ${numbers.map((i) => `a-long-name-${i}`).join(" ")} last` },
      { edit: { path: "notes.txt", new: `first\n${numbers.join("\n")}\nlast\n` } },
      { read: world.path("../outside.txt") },
      { question: "Which colour?", choices: ["Red", "Green", "Blue", "Black"] },
    );
    await page.setViewportSize({ width, height });
    await world.visit(page, `/s/${id}`);
    const details = detailsOf(page);
    const allow = buttonOf(page, "Allow");
    const deny = buttonOf(page, "Deny");
    await expect(details).toBeAttached();
    await coverWithKeyboard(page, uncovered);

    await test.step("a short command and its rule fit", async () => {
      await expectInSight(details.getByText("touch short", { exact: true }), uncovered);
      await expectInSight(requestOf(page).getByRole("listitem").first(), uncovered);
      for (const control of [allow, buttonOf(page, "Always allow"), page.getByRole("button", { name: "Stop" })]) {
        await expect(control).toBeEnabled();
        await expectInSight(control, uncovered);
      }
      await checkScreen(page, `room-${name}-short`);
      await allow.click();
    });

    for (const [kind, text] of [
      ["command", "touch first"],
      ["diff", "Create notes.txt"],
    ] as const) {
      await test.step(`a long ${kind} must be read to its end`, async () => {
        await expect(details).toContainText(text);
        await expect(deny).toBeEnabled();
        await expect(allow).toBeDisabled();
        await expect(requestOf(page).getByText("Read to the end").first()).toBeVisible();
        await checkScreen(page, `room-${name}-${kind}`);
        await details.press("End");
        await expect(allow).toBeEnabled();
        await expectInSight(allow, uncovered);
        await allow.click();
      });
    }

    await test.step("a tool's input and a question show", async () => {
      await expect(details).toContainText("outside.txt");
      await expect(deny).toBeEnabled();
      await checkScreen(page, `room-${name}-tool`);
      await deny.click();
      await expectInSight(details.getByText("Which colour?"), uncovered);
      await checkScreen(page, `room-${name}-question`);
      await details.getByText("Black").click();
      await buttonOf(page, "Answer").click();
      await expect(requestOf(page)).toHaveCount(0);
    });
  });
}

test("a long plan is read to its end in landscape @phoneOnly", async ({ page, world }) => {
  const id = await world.session("AGENT_CLAUDE", "PERMISSION_MODE_PLAN");
  await world.send(id, { plan: `# Paint it\n\n${"1. Add a coat.\n".repeat(20)}` });
  await page.setViewportSize({ width: 844, height: 340 });
  await world.visit(page, `/s/${id}`);
  await expectInSight(detailsOf(page).getByRole("heading", { name: "Paint it" }), 340);
  await expect(buttonOf(page, "Keep planning")).toBeEnabled();
  await expect(buttonOf(page, "Approve plan")).toBeDisabled();
  await detailsOf(page).press("End");
  await expect(buttonOf(page, "Approve plan")).toBeEnabled();
});

test("no button is live while a request is out of sight @phoneOnly", async ({ page, world, agent }) => {
  const id = await world.session(agent);
  await world.send(id, { command: "touch unseen" });
  await world.visit(page, `/s/${id}`);
  await expect(buttonOf(page, "Allow")).toBeEnabled();
  await page.setViewportSize({ width: 844, height: 150 }); // On its side, with the keyboard up.
  await buttonOf(page, "Allow").scrollIntoViewIfNeeded();
  for (const name of ["Allow", "Deny"]) await expect(buttonOf(page, name)).toBeDisabled();
  await page.setViewportSize({ width: 844, height: 340 });
  await buttonOf(page, "Allow").click();
  await expect(requestOf(page)).toHaveCount(0);
});
