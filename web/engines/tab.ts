import { writeFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { By, type WebDriver } from "selenium-webdriver";

/** Selenium waits for nothing by itself. */
const eventually = (attempt: () => Promise<unknown>) => expect(attempt).toPass({ intervals: [100], timeout: 45_000 });

/** A browser's tab, with the waits that Selenium lacks. Each method starts from the top page. */
export class Tab {
  constructor(readonly driver: WebDriver) {}

  async open(url: string): Promise<void> {
    await this.driver.switchTo().defaultContent();
    await this.driver.get(url);
  }

  /** Runs a function's body in the top page. */
  async run<Result>(script: string, ...args: unknown[]): Promise<Result> {
    await this.driver.switchTo().defaultContent();
    return this.driver.executeScript(script, ...args);
  }

  /** Clicks the button, link or menu item that has a name, once it is enabled. */
  press(name: string): Promise<void> {
    const kind = `self::button[not(@disabled)] or self::a or @role="menuitem"`;
    return this.click(By.xpath(`//*[${kind}][normalize-space()="${name}" or @aria-label="${name}"]`));
  }

  click(target: By): Promise<void> {
    return eventually(async () => {
      await this.driver.switchTo().defaultContent();
      await this.driver.findElement(target).click();
    });
  }

  shows(text: string, selector = "body"): Promise<void> {
    return eventually(async () => {
      expect(await this.run("return document.querySelector(arguments[0]).innerText", selector)).toContain(text);
    });
  }

  /** Acts within a preview until that succeeds, since each load has new frames. A depth of 1 is the document's holder. */
  inPreview(act: (driver: WebDriver) => Promise<unknown>, depth = 2): Promise<void> {
    return eventually(async () => {
      await this.driver.switchTo().defaultContent();
      for (const frame of ["iframe[title^=Preview]", "iframe"].slice(0, depth)) {
        await this.driver.switchTo().frame(await this.driver.findElement(By.css(frame)));
      }
      await act(this.driver);
    });
  }

  previewShows(text: string, depth?: number): Promise<void> {
    return this.inPreview(async (driver) => {
      expect(await driver.executeScript("return document.body.innerText")).toContain(text);
    }, depth);
  }

  /** Saves the screen if SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    if (!process.env.SCREENSHOTS) return;
    await this.driver.switchTo().defaultContent();
    const path = `${process.env.SCREENSHOTS}/${name}-${test.info().project.name}.png`;
    await writeFile(path, await this.driver.takeScreenshot(), "base64");
  }
}
