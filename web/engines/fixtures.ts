import { test as base } from "@playwright/test";
import { World } from "../e2e/world";
import { Desktop, type Engine } from "./browsers";
import { Tab } from "./tab";

export { expect } from "@playwright/test";

export interface Options {
  engine: Engine;
  /** How the browser reaches Homebase. */
  route: "computer" | "relay";
}

/** The app, signed in or paired, with one session. */
interface App {
  session: string;
  /** Shows the session, with a pane as its URL's query would name it. */
  show(place?: Record<string, string>): Promise<void>;
  /** Previews a document, and starts its scripts in a browser that asks first. */
  runPreview(path: string): Promise<void>;
}

interface Fixtures {
  world: World;
  desktop: Desktop;
  tab: Tab;
  app: App;
}

export const test = base.extend<Options & Fixtures>({
  engine: ["webkit", { option: true }],
  route: ["computer", { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  world: async ({}, use) => {
    const world = await World.create();
    await use(world);
    await world.close();
  },
  // biome-ignore lint/correctness/noEmptyPattern: As above.
  desktop: async ({}, use) => {
    const desktop = await Desktop.create();
    await use(desktop);
    await desktop.close();
  },
  tab: async ({ desktop, engine }, use, info) => {
    const tab = new Tab(await desktop.startBrowser(engine));
    await use(tab);
    if (info.status !== info.expectedStatus) await tab.screenshot("failure");
    await tab.driver.quit();
  },
  app: async ({ world, tab, engine, route }, use) => {
    const session = await world.session("AGENT_CLAUDE");
    if (route === "relay") {
      await world.link(await world.relay());
      await tab.open(await world.invite());
      await tab.press("Pair");
    } else {
      await tab.open(JSON.parse(await world.homebase("open", "--no-open", "--json")).url);
    }
    await tab.shows("New session");

    const show = async (place = {}) => {
      const url = `/s/${session}${route === "relay" ? "#" : ""}?${new URLSearchParams(place)}`;
      await tab.run(`history.pushState(null, "", arguments[0]); dispatchEvent(new Event("popstate"))`, url);
    };
    const runPreview = async (path: string) => {
      await show({ pane: "files", path });
      await tab.shows(path, "[aria-label=Pane]");
      if (engine !== "chromium") await tab.press("Run scripts");
    };
    await use({ session, show, runPreview });
  },
});
