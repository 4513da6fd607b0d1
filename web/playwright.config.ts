import { defineConfig } from "@playwright/test";

// Chromium would load two pages for the address bar of every context, at a second of CPU time each test.
const unseen = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess";
// Only the last --disable-features counts, so these repeat Playwright's own.
const playwrights = [
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
  "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
];

export const launchOptions = (...args: string[]) => ({
  executablePath: process.env.CHROMIUM,
  args: [`--disable-features=${[unseen, ...playwrights].join(",")}`, ...args],
});

// Timeouts only bound how long a failing test takes.
export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 45_000 },
  reporter: "line",
  use: {
    launchOptions: launchOptions(),
    actionTimeout: 45_000,
    reducedMotion: "reduce",
  },
  projects: [
    { name: "desktop", grepInvert: /@phoneOnly/, use: { viewport: { width: 1280, height: 800 } } },
    { name: "phone", grep: /@phone/, use: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true } },
  ],
});
