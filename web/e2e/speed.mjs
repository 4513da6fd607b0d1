// Measures for test/bench/web.go, which gives the task on standard input.
import { json } from "node:stream/consumers";
import { chromium } from "@playwright/test";

const task = await json(process.stdin);
const link = new URL(task.link.url);
const browser = await chromium.launch({ executablePath: task.chromium });
const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });

// In the page: notes the first frame in which a session's last question is in view.
function awaitInView(text) {
  window.inView = new Promise((resolve) => {
    const look = () => {
      const row = [...document.querySelectorAll("article")].find((article) => article.textContent.includes(text));
      const top = row?.checkVisibility({ visibilityProperty: true }) && row.getBoundingClientRect().top;
      if (top > 0 && top < innerHeight) resolve(performance.now());
      else requestAnimationFrame(look);
    };
    look();
  });
}

async function open({ id, lastQuestion }, fragment = "") {
  const page = await context.newPage();
  await page.addInitScript(awaitInView, lastQuestion);
  await page.goto(`${link.origin}/s/${id}${fragment}`);
  return { page, ms: await page.evaluate(() => window.inView) };
}

// The first visit has an empty cache, and warms up for the others.
const first = await open(task.long, link.hash);
await first.page.waitForLoadState("networkidle");
const scriptBytes = await first.page.evaluate(() =>
  performance
    .getEntriesByType("resource")
    .reduce((sum, { name, encodedBodySize }) => sum + (name.endsWith(".js") ? encodedBodySize : 0), 0),
);
await first.page.close();

const samples = { long: [], short: [] };
for (let round = 0; round < task.rounds; round++) {
  for (const size of ["short", "long"]) {
    const { page, ms } = await open(task[size]);
    samples[size].push(ms);
    await page.close();
  }
}
await browser.close();
console.log(JSON.stringify({ ...samples, scriptBytes }));
