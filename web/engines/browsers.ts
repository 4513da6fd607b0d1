// Needs Xvfb, openbox, xdotool, WebKitWebDriver, Firefox with geckodriver, and Chromium with chromedriver. .ci/run names
// their packages.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { Builder, type WebDriver } from "selenium-webdriver";

export type Engine = "webkit" | "firefox" | "chromium";

const drivers = { webkit: "WebKitWebDriver", firefox: "geckodriver", chromium: "chromedriver" };

/** Automation turns off lookups and connections ahead of time, and these settings turn them on as a user has them. */
function capabilities(engine: Engine, downloads: string): object {
  switch (engine) {
    case "webkit":
      return { browserName: "MiniBrowser" };
    case "firefox":
      return {
        browserName: "firefox",
        "moz:firefoxOptions": {
          prefs: {
            "browser.download.folderList": 2,
            "browser.download.dir": downloads,
            "browser.download.alwaysOpenPanel": false,
            "network.dns.disablePrefetch": false,
            "network.http.speculative-parallel-limit": 20,
          },
        },
      };
    case "chromium":
      return {
        browserName: "chrome",
        "goog:chromeOptions": {
          args: ["--no-sandbox", "--disable-gpu"], // Everyone is root in the tests' namespace.
          prefs: { "download.default_directory": downloads, "net.network_prediction_options": 0 },
        },
      };
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A screen with a window manager and a scratch home, on which one browser runs. */
export class Desktop {
  readonly downloads: string;
  private readonly env: NodeJS.ProcessEnv;
  private readonly programs: ChildProcess[] = [];

  private constructor(private readonly home: string) {
    this.downloads = join(home, "Downloads");
    this.env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", DBUS_SESSION_BUS_ADDRESS: "disabled:" };
  }

  static async create(): Promise<Desktop> {
    const desktop = new Desktop(await mkdtemp(join(tmpdir(), "hb-desktop")));
    await mkdir(desktop.downloads);
    await mkdir(join(desktop.home, ".config"));
    await writeFile(join(desktop.home, ".config/user-dirs.dirs"), `XDG_DOWNLOAD_DIR="${desktop.downloads}"\n`);
    return desktop;
  }

  async startBrowser(engine: Engine): Promise<WebDriver> {
    await this.startScreen();
    const port = await freePort();
    await this.start(drivers[engine], `--port=${port}`);
    const url = `http://127.0.0.1:${port}`;
    await expect(() => fetch(`${url}/status`)).toPass({ intervals: [100] });
    const driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(url)
      .withCapabilities(capabilities(engine, this.downloads))
      .build();
    await driver.manage().window().maximize();
    return driver;
  }

  /** Presses real keys, which go wherever the focus is. A driver's keys go to the frame that it was told of. */
  async type(text: string): Promise<void> {
    await promisify(execFile)("xdotool", ["type", text], { env: this.env });
  }

  async close(): Promise<void> {
    for (const program of this.programs.toReversed()) {
      if (program.kill()) await once(program, "exit");
    }
    await rm(this.home, { recursive: true, maxRetries: 10 });
  }

  private async startScreen(): Promise<void> {
    // Only on an abstract socket, which belongs to the tests' network. A file could replace that of the user's own screen.
    const screen = await this.start("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "unix", "-screen", "0", "1400x900x24");
    const [number] = await once(createInterface(screen.stdout), "line");
    this.env.DISPLAY = `:${number}`;
    await this.start("openbox");
    await expect(() => promisify(execFile)("xdotool", ["get_desktop"], { env: this.env })).toPass({ intervals: [100] });
  }

  private async start(program: string, ...args: string[]) {
    const started = spawn(program, args, { env: this.env, stdio: ["ignore", "pipe", "ignore"] });
    await once(started, "spawn");
    started.stdout.resume();
    this.programs.push(started);
    return started;
  }
}
