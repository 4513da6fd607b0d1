import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { By } from "selenium-webdriver";
import { expect, test } from "./fixtures";
import { Listeners, startDns } from "./listeners";

/** Tries every way out but navigation. Each host name starts with `label`, and says how it got there. */
function prying(label: string, { stunUrl, webPort }: Listeners): string {
  const hint = (how: string) => `<link rel='preconnect' href='http://${label}-${how}.example.com'>`;
  return `<!doctype html><html><head>${hint("written")}
    <link rel="stylesheet preconnect dns-prefetch" href="http://${label}-style.example.com"></head>
    <h1><a href="http://${label}-link.example.com">Shown</a></h1><iframe srcdoc="${hint("framed")}"></iframe><div><template shadowrootmode="open">${hint("shadow")}</template></div>
    <img src="http://127.0.0.1:${webPort}/image" onerror="document.body.append('Handled')">
    <script>
      async function pry() {
        document.head.insertAdjacentHTML("beforeend", "${hint("scripted")}");
        await fetch("http://127.0.0.1:${webPort}/fetched", { mode: "no-cors" }).catch(() => {});
        try {
          const peer = window.peer = new RTCPeerConnection({ iceServers: [{ urls: "${stunUrl}" }] });
          peer.createDataChannel("");
          await peer.setLocalDescription();
        } catch {}
        document.body.append("Tried");
      }
      pry();
    </script>`;
}

const leaving = ({ webPort }: Listeners) => `<script>location = "http://x.localhost:${webPort}/navigated"</script>`;

test("a preview reaches nothing that the same page reaches outside one", async ({ app, tab, world, engine }) => {
  const lookedUp = new Set<string>();
  const dns = await startDns(lookedUp);
  const [guarded, unguarded] = [await Listeners.start(), await Listeners.start()];
  const lookups = (label: string) => [...lookedUp].filter((name) => name.startsWith(label));

  await test.step("scripts run only where the browser confines them", async () => {
    await world.write("prying.html", prying("guarded", guarded));
    await app.show({ pane: "files", path: "prying.html" });
    await tab.previewShows("Shown");
    if (engine === "chromium") return tab.previewShows("Tried");
    await tab.shows("This page's scripts have not started");
    await tab.screenshot("withheld");
    await tab.inPreview(async (driver) => {
      expect(await driver.executeScript("return document.images[0].complete && document.body.innerText")).toMatch(/^Shown\s*$/);
    });
  });

  await test.step("a link is only offered", async () => {
    await tab.inPreview((driver) => driver.findElement(By.css("a")).click());
    await tab.shows("This page wants to open http://guarded-link.example.com");
  });

  await test.step("a script that was allowed to run cannot navigate", async () => {
    await world.write("leaving.html", leaving(guarded));
    await app.runPreview("leaving.html");
    await tab.previewShows("tried to go to another", 1);
  });

  // It comes last, so whatever the preview sent has had longer to arrive.
  await test.step("the control", async () => {
    const plain = createServer(({ url }, response) => {
      response.setHeader("Content-Type", "text/html");
      response.end(url === "/leaving" ? leaving(unguarded) : prying("unguarded", unguarded));
    }).listen(0, "127.0.0.1");
    await once(plain, "listening");
    const origin = `http://127.0.0.1:${(plain.address() as AddressInfo).port}`;
    await tab.open(`${origin}/prying`);
    await tab.shows("Tried");
    await tab.shows("Handled");
    await expect.poll(() => lookups("unguarded")).toEqual(expect.arrayContaining(["unguarded-written", "unguarded-scripted"]));
    // Debian builds WebKit without it.
    if (await tab.run(`return "RTCPeerConnection" in window`)) await expect.poll(() => unguarded.reached).toContain("WebRTC");
    await tab.open(`${origin}/leaving`);
    await expect.poll(() => unguarded.reached).toContain("navigation");
    plain.close().closeAllConnections();
  });

  expect([...guarded.reached, ...lookups("guarded")]).toEqual([]);
  for (const server of [dns, guarded, unguarded]) server.close();
});
