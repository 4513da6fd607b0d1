import { createRequire } from "node:module";
import type { CompatData, CompatStatement, Identifier } from "@mdn/browser-compat-data";
import type { BrowserContext } from "@playwright/test";
import { oldestBrowsers } from "../vite.config";

const data = createRequire(import.meta.url)("@mdn/browser-compat-data") as CompatData;

/** Reports whether one of the oldest browsers lacks a feature. */
function isTooNew(compat: CompatStatement | undefined): boolean {
  if (!compat) return false;
  return Object.entries(oldestBrowsers).some(([browser, oldest]) => {
    const statements = [compat.support[browser as keyof typeof oldestBrowsers] ?? []].flat();
    return !statements.some(({ version_added: added, flags }) => added && !flags && Number(added.replace("≤", "")) <= oldest);
  });
}

/** Returns paths such as `Iterator`, `URL.canParse` and `Element.prototype.checkVisibility`, by MDN's data. */
function tooNewPaths(): string[] {
  const paths: string[] = [];
  const collect = (owners: Identifier | undefined, placesOf: (owner: string, member: string) => string[]) => {
    for (const [owner, members] of Object.entries(owners ?? {}) as [string, Identifier][]) {
      for (const [member, feature] of Object.entries(members) as [string, Identifier][]) {
        if (isTooNew(feature.__compat)) paths.push(...placesOf(owner, member));
      }
      if (isTooNew(members.__compat)) paths.push(owner);
    }
  };
  collect(data.javascript.builtins, (owner, member) => [`${owner}.${member}`, `${owner}.prototype.${member}`]);
  collect(data.api, (owner, member) => {
    if (member.endsWith("_static")) return [`${owner}.${member.replace("_static", "")}`];
    return [owner === "Window" ? member : `${owner}.prototype.${member}`];
  });
  return paths;
}

/** Takes from the app's pages every class, method and property that one of the oldest browsers lacks. */
export async function keepToOldestBrowsers(context: BrowserContext): Promise<void> {
  await context.addInitScript((paths) => {
    if (window !== window.top) return;
    for (const path of paths) {
      const steps = path.split(".");
      const name = steps.pop() ?? "";
      const holder = steps.reduce<object | undefined>((outer, step) => outer && Reflect.get(outer, step), window);
      if (holder) Reflect.deleteProperty(holder, name);
    }
  }, tooNewPaths());
}
