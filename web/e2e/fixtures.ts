import { test as base, expect, type Page } from "@playwright/test";
import axe from "axe-core";
import type { Agent } from "../src/api/generated";
import type { Relay } from "./relay";
import { World } from "./world";

export { expect };

interface Fixtures {
  world: World;
  /** Claude Code on the desktop and Codex on the phone, so that a test tagged `@phone` covers both. */
  agent: Agent;
  /** A relay that the world has joined. That starts the mesh. */
  relay: Relay;
  /** The test's page, paired through the relay. Tag the test `@phoneOnly`, and go on with `goto(relay.url + path)`. */
  phone: Page;
}

/** Every test has a world of its own, and fails if the app throws or breaks its own security policy. */
export const test = base.extend<Fixtures>({
  world: async ({ context }, use) => {
    const faults: string[] = [];
    const isOurs = (url: string) => url.includes("//127.0.0.1");
    context.on("weberror", (thrown) => {
      if (isOurs(thrown.error().stack ?? "")) faults.push(thrown.error().message);
    });
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy") && isOurs(message.location().url)) faults.push(message.text());
    });
    const world = await World.create();
    await use(world);
    await world.close();
    expect(faults).toEqual([]);
  },
  agent: ({ isMobile }, use) => use(isMobile ? "AGENT_CODEX" : "AGENT_CLAUDE"),
  relay: async ({ world }, use) => {
    const relay = await world.relay();
    await world.link(relay);
    await use(relay);
  },
  phone: async ({ page, world, relay: _ }, use) => {
    await world.pair(page);
    await use(page);
  },
});

/**
 * Checks a screen for serious accessibility faults, for sideways scrolling, and on a phone for small targets. With
 * SCREENSHOTS set to a folder, it also saves the screen there, light and dark.
 */
export async function checkScreen(page: Page, name: string): Promise<void> {
  const project = test.info().project.name;
  for (const colorScheme of process.env.SCREENSHOTS ? (["dark", "light"] as const) : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${project}-${colorScheme}.png` });
  }
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const findings = await page.evaluate(
    async (phone) => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        iframes: false,
        resultTypes: ["violations"],
      });
      const found = violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
      if (document.documentElement.scrollWidth > innerWidth) found.push("The page scrolls sideways.");
      // A link within a text, and a line of a diff, are as tall as their text.
      for (const target of phone ? document.querySelectorAll<HTMLElement>("button, a, select, summary, [role=menuitem]") : []) {
        const { width, height } = target.getBoundingClientRect();
        const exempt =
          getComputedStyle(target).display === "inline" || target.closest("[data-dense], [data-dialog-hidden-dismiss]");
        if (target.checkVisibility({ visibilityProperty: true }) && !exempt && Math.min(width, height) < 43.5) {
          found.push(`A target is ${width} by ${height}: ${target.outerHTML.slice(0, 200)}`);
        }
      }
      return found;
    },
    (page.viewportSize()?.width ?? 0) < 768,
  );
  expect(findings, name).toEqual([]);
}
