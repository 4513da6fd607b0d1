import { readFile, rm } from "node:fs/promises";
import { checkScreen, expect, test } from "./fixtures";

const report = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
  <script>localStorage.theme = "dark"; document.cookie = "seen=1; path=/"</script>
  <p id="kept"></p><p id="rows"></p><p id="later"></p><p id="sent"></p>
  <form onsubmit="sent.textContent = 'Sent ' + this.word.value; return false"><input name="word" aria-label="Word"></form>
  <form action="more/"><input name="q" aria-label="Find"></form>
  <form action="http://127.0.0.1:1/" method="post"><button>Post</button></form>
  <script>kept.textContent = [localStorage.getItem("theme"), document.cookie, document.compatMode].join(" ")</script>
  <script type="module">
    rows.textContent = await (await fetch("data/rows.tsv")).text();
    const response = await fetch("data/later.txt");
    later.textContent = response.ok ? await response.text() : "Not yet";
  </script>`;

for (const frameKind of ["served", "sealed"]) {
  test(`a ${frameKind} preview has forms and storage, and follows its files and links @phone`, async ({ page, world }) => {
    if (frameKind === "sealed") await page.context().route(/\.localhost:/, (route) => route.abort("namenotresolved"));
    await world.write("site/report.html", report);
    await world.write("site/data/rows.tsv", "One row");
    await world.write("site/more/index.html", `<h1>More</h1><a href="../notes.md">Notes</a>`);
    await world.write("site/notes.md", "# Written notes");
    await world.call("project.add", { directory: world.stage.project });
    await world.visit(
      page,
      `/view?${new URLSearchParams({ dir: world.stage.project, pane: "files", path: "site/report.html" })}`,
    );
    const pane = page.getByRole("region", { name: "Pane" });
    const frame = pane.frameLocator("iframe[title^=Preview]").frameLocator("iframe");
    const button = (name: string) => pane.getByRole("button", { name, exact: true });
    // Each load replaces the frame, and Playwright gives up on an assertion whose frame goes while it waits.
    const shows = (text: string) => expect(() => expect(frame.getByText(text, { exact: true })).toBeVisible()).toPass();

    await test.step("storage and forms", async () => {
      await shows("Not yet");
      await shows("dark seen=1 CSS1Compat");
      await frame.getByRole("button", { name: "Post" }).click();
      await frame.getByLabel("Word").fill("hello");
      await frame.getByLabel("Word").press("Enter");
      await shows("Sent hello");
      await expect(pane).not.toContainText("Blocked");
    });

    await test.step("what it has read, or has missed", async () => {
      await world.write("site/data/rows.tsv", "Two rows");
      await shows("Two rows");
      await shows("Not yet");
      await world.write("site/data/later.txt", "Here now");
      await shows("Here now");
      await rm(world.path("site/report.html"));
      await expect(pane.locator("iframe")).toHaveCount(0);
      await world.write("site/report.html", report);
      await shows("Here now");
    });

    await test.step("the title and Download follow a link", async () => {
      await frame.getByLabel("Find").press("Enter");
      await shows("More");
      await expect(pane.getByRole("heading")).toHaveText("index.html");
      const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
      expect(await readFile(await download.path(), "utf8")).toContain("<h1>More</h1>");
    });

    await test.step("the history outlasts a link to Markdown", async () => {
      await frame.getByRole("link", { name: "Notes" }).click();
      await expect(pane.getByRole("article")).toContainText("Written notes");
      await checkScreen(page, "from-a-preview");
      await button("Back to the page").click();
      await shows("More");
      await button("Back").click();
      await shows("Here now");
      await expect(pane.getByRole("heading")).toHaveText("report.html");
    });
  });
}
