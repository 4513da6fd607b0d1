import { createHash, randomBytes } from "node:crypto";
import { truncate } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { checkScreen, expect, test } from "./fixtures";

interface Shared {
  name: string;
  type: string;
  sha256: string;
}

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const sha256 = (content: Uint8Array | string) => createHash("sha256").update(content).digest("hex");

/** Gives pages the flag of an installed iOS app, and a share sheet that opens only during a tap. The user closes the first. */
async function imitateIosApp(page: Page): Promise<Shared[]> {
  const shared: Shared[] = [];
  await page.exposeFunction("noteShared", (file: Shared) => shared.push(file));
  await page.addInitScript(() => {
    let sheets = 0;
    const share = async ({ files }: { files: File[] }) => {
      if (window.event?.type !== "click") throw new DOMException("There was no tap.", "NotAllowedError");
      if (sheets++ === 0) throw new DOMException("The sheet was closed.", "AbortError");
      for (const file of files) {
        const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
        const sha256 = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
        await (window as unknown as { noteShared(file: Shared): Promise<void> }).noteShared({
          name: file.name,
          type: file.type,
          sha256,
        });
      }
    };
    Object.assign(navigator, { standalone: true, share });
  });
  return shared;
}

test("an installed iOS app saves files through the share sheet @phoneOnly", async ({ page, world, relay }) => {
  const shared = await imitateIosApp(page);
  let downloads = 0;
  page.on("download", () => downloads++);
  const id = await world.session("AGENT_CODEX");
  const archive = randomBytes(9_000_000);
  const pdf = "%PDF-1.4\n%%EOF\n";
  await world.write("archive.bin", archive);
  await world.write("report.pdf", pdf);
  await world.write("huge.bin", "");
  await truncate(world.path("huge.bin"), 513 << 20);
  await world.pair(page);
  await page.goto(`${relay.url}/s/${id}`);
  const view = (path: string) => page.evaluate((to) => history.pushState(null, "", to), `#?pane=files&path=${path}`);
  const waiting = page.getByRole("region", { name: "Files to save" });

  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name: /Markdown/ }).click();
  await button(page, "Save or open").click();
  await expect(waiting, "a sheet that was closed can be opened again").toContainText(".md is ready.");
  await button(page, "Save or open").click();
  await expect.poll(() => shared.map(({ type }) => type)).toEqual(["text/markdown"]);

  await view("archive.bin");
  await button(page, "Download").click();
  await expect(waiting).toContainText("archive.bin is ready.");
  await button(page, "Save or open").click();
  await expect.poll(() => shared[1]).toMatchObject({ name: "archive.bin", sha256: sha256(archive) });

  await view("report.pdf");
  await button(page, "Get the PDF").click();
  await expect(waiting).toContainText("report.pdf is ready.");
  await checkScreen(page, "ios-pdf");
  await button(page, "Save or open").click();
  await expect.poll(() => shared[2]).toEqual({ name: "report.pdf", type: "application/pdf", sha256: sha256(pdf) });
  await expect(waiting).toHaveCount(0);

  await view("huge.bin");
  await button(page, "Download").click();
  await expect(page.getByRole("alert")).toContainText("The installed app can save up to 512");
  expect(downloads).toBe(0);
});
