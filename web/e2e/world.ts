import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, type Page } from "@playwright/test";
import type { Agent, Calls, GetStatusResponse, PermissionMode } from "../src/api/generated";
import type { Params, Result } from "../src/api/transport";
import { Relay } from "./relay";

/** One response of the scripted model. See test/model/step.go. */
export interface Step {
  text?: string;
  command?: string;
  commands?: string[];
  read?: string;
  edit?: { path: string; old?: string; new: string };
  question?: string;
  choices?: string[];
  multiple?: boolean;
  plan?: string;
  mcpTool?: string;
  tool?: string;
  input?: Record<string, unknown>;
  delegate?: string;
  status?: number;
  limitResetsAt?: string;
  reasoning?: string;
  preface?: string;
  usedPercent?: number;
  background?: boolean;
  /** Stalls a text after its first word, and any other step at its start, until `open` names it. */
  gate?: string;
  /** In nanoseconds between words. */
  pace?: number;
}

interface Stage {
  binary: string;
  env: Record<string, string>;
  home: string;
  project: string;
  control: string;
}

/** A scratch computer with the real mesh and the real agents, on a scripted model. */
export class World {
  private gateway?: { url: string; token: string };

  private constructor(
    private readonly process: ChildProcess,
    readonly stage: Stage,
  ) {}

  static async create(): Promise<World> {
    const process = spawn(resolve(import.meta.dirname, "../../bin/stage"), { stdio: ["pipe", "pipe", "inherit"] });
    for await (const line of createInterface(process.stdout)) return new World(process, JSON.parse(line) as Stage);
    throw new Error("The stage did not start.");
  }

  async close(): Promise<void> {
    this.process.stdin?.end();
    await once(this.process, "exit");
  }

  /** Runs a program in the project, and returns its standard output. */
  async run(program: string, ...args: string[]): Promise<string> {
    const running = promisify(execFile)(program, args, { cwd: this.stage.project, env: this.stage.env });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  homebase(...args: string[]): Promise<string> {
    return this.run(this.stage.binary, ...args);
  }

  /** Starts the mesh unless it runs. Change `stage.env` before. */
  async up(): Promise<{ url: string; token: string }> {
    if (!this.gateway) {
      const { url } = JSON.parse(await this.homebase("up", "--detach", "--json", "--listen=127.0.0.1:0")) as GetStatusResponse;
      this.gateway = { url, token: (await this.homebase("token")).trim() };
    }
    return this.gateway;
  }

  async call<M extends keyof Calls>(method: M, params: Params<M>): Promise<Result<M>> {
    const { url, token } = await this.up();
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    // A kept connection would be to a gateway that the test has killed.
    const headers = { Authorization: `Bearer ${token}`, Connection: "close" };
    const reply = (await (await fetch(`${url}/rpc`, { method: "POST", headers, body })).json()) as {
      result: Result<M>;
      error?: { message: string };
    };
    if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
    return reply.result;
  }

  /** Signs a page in with a one-time link, at a path of the app. */
  async visit(page: Page, path = "/"): Promise<void> {
    await this.up();
    const link = new URL((JSON.parse(await this.homebase("open", "--no-open", "--json")) as { url: string }).url);
    await page.goto(link.origin + path + link.hash);
  }

  /** Starts a relay with some flags of `relay serve`. It ends with this world. */
  async relay(...flags: string[]): Promise<Relay> {
    const query = new URLSearchParams(flags.map((flag) => ["flag", flag]));
    const response = await fetch(`${this.stage.control}/relays?${query}`, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
    const { id, url, token } = (await response.json()) as { id: number; url: string; token: string };
    return new Relay(url, token, `${this.stage.control}/relays/${id}`);
  }

  async link(relay: Relay, pageUrl?: string): Promise<void> {
    await this.call("link.join", { url: relay.url, enrolmentToken: relay.token, pageUrl });
  }

  async invite(): Promise<string> {
    return (await this.call("device.invite", {})).link;
  }

  /** Pairs a page with this linked world, and leaves it on the app's first screen. */
  async pair(page: Page): Promise<void> {
    await page.goto(await this.invite());
    await page.getByRole("button", { name: "Pair", exact: true }).click();
    await page.waitForURL(({ pathname }) => pathname === "/");
  }

  /** Adds the project, and returns the id of a new session in it. */
  async session(agent: Agent, permissionMode: PermissionMode = "PERMISSION_MODE_ASK"): Promise<string> {
    await this.call("project.add", { directory: this.stage.project });
    const { session } = await this.call("session.create", { projectDirectory: this.stage.project, agent, permissionMode });
    return session?.id ?? "";
  }

  /** Returns a prompt that makes the model take these steps, and then say "Done." */
  async script(...steps: Step[]): Promise<string> {
    return (await fetch(`${this.stage.control}/script`, { method: "POST", body: JSON.stringify(steps) })).text();
  }

  async open(gate: string): Promise<void> {
    await fetch(`${this.stage.control}/open/${gate}`, { method: "POST" });
  }

  /** Returns what the model has been asked. */
  async requests(): Promise<{ Prompt: string; Step: number; Body: string }[]> {
    return (await (await fetch(`${this.stage.control}/requests`)).json()) ?? [];
  }

  /** Sends a script as another device would, and returns its prompt. */
  async send(appSessionId: string, ...steps: Step[]): Promise<string> {
    const text = await this.script(...steps);
    await this.call("outbox.submit", { appSessionId, operationId: crypto.randomUUID(), text });
    return text;
  }

  /** Sends a script, and returns its prompt once the session is idle. */
  async play(appSessionId: string, ...steps: Step[]): Promise<string> {
    const prompt = await this.send(appSessionId, ...steps);
    await expect.poll(async () => (await this.call("session.get", { appSessionId })).session?.state).toBe("SESSION_STATE_IDLE");
    return prompt;
  }

  /** Signals one of this world's services. The supervisor restarts one that is killed. */
  async signal(service: string, signal: NodeJS.Signals): Promise<void> {
    const { services } = JSON.parse(await this.homebase("call", "mesh.status")) as GetStatusResponse;
    const pid = services.find(({ name }) => name === service)?.pid;
    if (!pid) throw new Error(`${service} is not running.`);
    process.kill(pid, signal);
  }

  path(name: string): string {
    return resolve(this.stage.project, name);
  }

  async write(name: string, content: string | Uint8Array): Promise<void> {
    await mkdir(dirname(this.path(name)), { recursive: true });
    await writeFile(this.path(name), content);
  }

  async commit(): Promise<void> {
    await this.run("git", "add", "--all");
    await this.run(
      "git",
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "--allow-empty",
      "--message=Save",
    );
  }
}
