import { save } from "../ui/save";
import { redeemLink, storedToken } from "./credential";
import { Reconnecting } from "./reconnecting";
import { sleep } from "./retry";
import { Socket } from "./socket";
import { disconnected, type FileSource, type FileUrl, hasReason, isBusy, RpcError, type WireError } from "./transport";

const pingMs = 600;
/** With no answer for two pings, the link shows as lost. It is given up later, since a large reply may be in the way. */
const lostAfterPings = 2;
const deadAfterPings = 15;
const maxRedialMs = 2000;

/** The transport to a gateway on this computer. */
export class LocalTransport extends Reconnecting {
  private unanswered = 0;

  constructor() {
    super();
    void this.keepConnected();
    // A new link, pasted into this tab, changes only the fragment.
    addEventListener("hashchange", () => void redeemLink());
  }

  async fileUrl(source: FileSource & { download?: string }): Promise<FileUrl> {
    const response = await this.post("/tickets", source);
    if (!response) throw disconnected();
    if (!response.ok) throw new RpcError(((await response.json()) as { error: WireError }).error);
    return (await response.json()) as FileUrl;
  }

  async saveFile(source: FileSource, name: string): Promise<void> {
    save((await this.fileUrl({ ...source, download: name })).url, name);
  }

  protected mayRepeat(error: unknown, attempts: number): boolean {
    return attempts < 3 && (hasReason(error, "DISCONNECTED") || isBusy(error));
  }

  private post(path: string, body: object): Promise<Response | undefined> {
    const headers = { Authorization: `Bearer ${storedToken()}` };
    return fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => undefined);
  }

  private async keepConnected(): Promise<never> {
    await redeemLink().catch(() => undefined); // The link then shows as lost or signed out.
    let refused: string | null = null;
    for (let delay = 50; ; delay = Math.min(2 * delay, maxRedialMs)) {
      // Another tab may store a new token at any time.
      const token = storedToken();
      if (!token || token === refused) {
        this.setState("signedOut");
      } else if (await this.runConnection(token)) {
        this.setState("offline");
        delay = 50;
      } else if ((await this.post("/rpc", { jsonrpc: "2.0", method: "rpc.ping" }))?.status === 401) {
        refused = token; // A WebSocket does not say why it failed.
      } else {
        this.setState("offline");
      }
      await sleep(delay);
    }
  }

  /** Returns when a connection has ended, and reports whether it had opened. */
  private async runConnection(token: string): Promise<boolean> {
    const onAlive = () => {
      this.unanswered = 0;
      if (socket.isOpen) this.setState("online");
    };
    const socket = new Socket(token, onAlive);
    this.connection = socket;
    this.unanswered = 0;
    // Counting pings, rather than time, makes sleep and throttled timers harmless.
    const pinging = setInterval(() => {
      if (this.unanswered >= lostAfterPings) this.setState("offline");
      if (this.unanswered >= deadAfterPings) socket.close();
      this.unanswered++;
      socket.exchange({ method: "rpc.ping" }).catch(() => undefined);
    }, pingMs);
    const opened = await socket.opened;
    if (opened) onAlive();
    await socket.closed;
    clearInterval(pinging);
    return opened;
  }
}
