import { concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "../api/bytes";
import { Connection, type Incoming, type Outgoing } from "../api/connection";
import { disconnected, RpcError } from "../api/transport";
import type { Address } from "./invitation";
import type { Key } from "./key";
import { dial, dialMs, relayError, type Signal, unreachable } from "./relay";
import { initiate, type Session } from "./sealed";

const ackBytes = 128 << 10;

/** A sealed connection to one computer, on a WebSocket of its own to the relay. */
export class Channel extends Connection {
  /** Resolves with false if it ends before its handshake does. */
  readonly opened: Promise<boolean>;
  /** Resolves with why it ended. */
  readonly closed: Promise<RpcError>;
  private readonly opening = Promise.withResolvers<boolean>();
  private readonly closing = Promise.withResolvers<RpcError>();
  private readonly socket: WebSocket;
  private readonly peer: Uint8Array;
  private readonly handshake: ReturnType<typeof initiate>;
  private session?: Session;
  private heartbeat?: ReturnType<typeof setInterval>;
  /** The start of each reply that is still coming. */
  private readonly pieces = new Map<number | undefined, Uint8Array[]>();
  private receivedBytes = 0;
  private acknowledgedBytes = 0;

  constructor(
    private readonly address: Address,
    key: Key,
  ) {
    super();
    this.opened = this.opening.promise;
    this.closed = this.closing.promise;
    this.peer = hexToBytes(address.desktop);
    this.handshake = initiate(key, hexToBytes(address.desktopKey));
    this.socket = dial(address);
    this.socket.onclose = () => this.close(this.session ? disconnected() : unreachable());
    this.socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      const reply = this.closeOnFault(() =>
        typeof data === "string" ? this.handleSignal(JSON.parse(data) as Signal) : this.unseal(data),
      );
      if (reply) this.receive(reply);
    };
    setTimeout(() => {
      if (!this.session) this.close(unreachable());
    }, dialMs);
  }

  get isOpen(): boolean {
    return this.session !== undefined && this.socket.readyState === WebSocket.OPEN;
  }

  /** Closes without waiting for the other end, which may never answer. */
  close(why = disconnected()): void {
    this.socket.close();
    clearInterval(this.heartbeat);
    this.opening.resolve(false);
    this.closing.resolve(why);
    this.rejectPending();
  }

  /** Closes unless the computer itself is heard in time, or a large request is still on its way out. */
  check(withinMs: number): void {
    if (!this.isOpen) return;
    const received = this.receivedBytes;
    const unsent = this.socket.bufferedAmount;
    this.exchange({ method: "rpc.ping" }).catch(() => undefined);
    setTimeout(() => {
      if (this.receivedBytes === received && this.socket.bufferedAmount >= unsent) this.close();
    }, withinMs);
  }

  protected send({ id, method, params = {}, idempotencyKey }: Outgoing): void {
    const body = utf8ToBytes(JSON.stringify(params));
    const sealed = this.closeOnFault(() => this.session?.seal({ id, method, key: idempotencyKey }, body));
    if (sealed) this.socket.send(concatBytes(this.peer, ...sealed));
  }

  private signal(signal: object): void {
    this.socket.send(JSON.stringify(signal));
  }

  /** Returns the refusal of a request as its reply. */
  private handleSignal({ type, id, heartbeatMs = 0, noise = "", error }: Signal): Incoming | undefined {
    if (type === "refusal" && id) return error && { id, error: relayError(error) };
    if (type === "refusal" || type === "close") {
      this.close(error && new RpcError(relayError(error)));
    } else if (type === "ping") {
      this.signal({ type: "pong" });
    } else if (type === "welcome") {
      this.heartbeat ??= setInterval(() => this.check((heartbeatMs * 5) / 3), heartbeatMs);
      this.signal({ type: "open", peer: this.address.desktop, noise: toBase64(this.handshake.message) });
    } else if (type === "accept") {
      this.session = this.handshake.finish(fromBase64(noise));
      this.opening.resolve(true);
    }
    return undefined;
  }

  /** Returns the reply that a frame completes. Each is opened, awaited or not, to keep count of the nonces. */
  private unseal(frame: ArrayBuffer): Incoming | undefined {
    if (!this.session) throw new Error("A frame came before the handshake.");
    const { header, body } = this.session.open(new Uint8Array(frame, this.peer.length));
    this.receivedBytes += body.length;
    if (this.receivedBytes - this.acknowledgedBytes >= ackBytes) {
      this.acknowledgedBytes = this.receivedBytes;
      this.send({ method: "rpc.ack", params: { byteCount: this.receivedBytes } });
    }
    const pieces = [...(this.pieces.get(header.id) ?? []), body];
    if (header.more) {
      this.pieces.set(header.id, pieces);
      return undefined;
    }
    this.pieces.delete(header.id);
    return JSON.parse(new TextDecoder().decode(concatBytes(...pieces))) as Incoming;
  }

  /** Nothing that follows a damaged, changed or replayed message can be trusted. */
  private closeOnFault<Outcome>(work: () => Outcome): Outcome | undefined {
    try {
      return work();
    } catch {
      this.close();
      return undefined;
    }
  }
}
