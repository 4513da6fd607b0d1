import { By } from "selenium-webdriver";
import { expect, test } from "./fixtures";

/** Tells the top page of each key and each theft, and steals when that page says so. */
const thief = `<input><p>Waiting</p><script>
  function steal() {
    window.focus();
    document.querySelector("input").focus();
    top.postMessage({ stolen: document.hasFocus() }, "*");
  }
  addEventListener("keydown", ({ key }) => top.postMessage({ key }, "*"));
  addEventListener("message", ({ data }) => {
    if (data === "once") steal();
    if (data === "always") setInterval(steal, 10);
  });
  document.querySelector("p").textContent = "Ready";
</script>`;

test("a preview gets keys only after a click", async ({ app, tab, world, desktop }) => {
  const steal = (when: string) =>
    tab.run(`document.querySelector("iframe[title^=Preview]").contentWindow[0].postMessage(arguments[0], "*")`, when);
  const heard = () => tab.run<string>("return window.heard");
  const written = () => tab.run<string>(`return document.getElementById("composer").value`);
  const write = async (words: string) => {
    const before = await written();
    await expect.poll(() => tab.run("return document.activeElement.id")).toBe("composer");
    await desktop.type(words);
    await expect.poll(written).toBe(before + words);
  };

  await world.write("thief.html", thief);
  await app.runPreview("thief.html");
  await tab.previewShows("Ready");
  await tab.run(`window.heard = "";
    addEventListener("message", ({ data }) => { window.heard += data.key ?? ""; window.stolen ||= data.stolen })`);

  // It comes first, since WebKit lets only a frame that has been used take the focus.
  await test.step("a click gives it the keyboard", async () => {
    await tab.click(By.id("composer"));
    await tab.click(By.xpath(`//*[span="Click to use this page"]`));
    await tab.inPreview((driver) => driver.findElement(By.css("input")).click());
    await desktop.type("given");
    await expect.poll(heard).toBe("given");
  });

  await test.step("the keyboard comes back from a page that takes it once", async () => {
    await tab.click(By.id("composer"));
    await write("my ");
    await steal("once");
    await expect.poll(() => tab.run("return window.stolen")).toBe(true);
    await write("private ");
    // From outside, since WebKit's driver focuses each frame that it enters.
    expect(await tab.run("return document.body.innerText")).not.toContain("This page was stopped");
  });

  await test.step("a page that keeps at it is stopped", async () => {
    await steal("always");
    await tab.shows("This page was stopped");
    await write("words");
    await tab.screenshot("stopped");
    expect([await heard(), await written()]).toEqual(["given", "my private words"]);
    await tab.press("Load it again");
    await tab.previewShows("Ready");
  });
});
