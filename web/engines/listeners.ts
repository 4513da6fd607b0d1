import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** The second address of the tests' own network. See `isolate`. */
const ownAddress = "192.0.2.1";

/** Stands for the sites to which a document might send files, and notes which ways it has reached them. */
export class Listeners {
  readonly reached = new Set<string>();
  private readonly stun = createSocket("udp4").on("message", () => this.reached.add("WebRTC"));
  private readonly web = createServer(({ url }, response) => {
    if (url === "/navigated") this.reached.add("navigation");
    response.end();
  }).on("connection", () => this.reached.add("connection"));

  static async start(): Promise<Listeners> {
    const listeners = new Listeners();
    await once(listeners.stun.bind(0, ownAddress), "listening");
    await once(listeners.web.listen(0, "127.0.0.1"), "listening");
    return listeners;
  }

  get stunUrl(): string {
    return `stun:${ownAddress}:${this.stun.address().port}`;
  }

  get webPort(): number {
    return (this.web.address() as AddressInfo).port;
  }

  close(): void {
    this.stun.close();
    this.web.close().closeAllConnections();
  }
}

/** Answers that no name exists, and notes the first label of each. */
export async function startDns(labels: Set<string>): Promise<Socket> {
  const nameStart = 12;
  const noSuchName = 0x8183;
  const server = createSocket("udp4").on("message", (query, { port, address }) => {
    labels.add(query.toString("latin1", nameStart + 1, nameStart + 1 + query.readUInt8(nameStart)));
    query.writeUInt16BE(noSuchName, 2);
    server.send(query, port, address);
  });
  await once(server.bind(53, "127.0.0.1"), "listening");
  return server;
}
