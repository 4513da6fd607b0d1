import { Connection, type Incoming, type Outgoing } from "./connection";

/** A connection to a gateway, on one WebSocket. */
export class Socket extends Connection {
  readonly opened: Promise<boolean>;
  readonly closed: Promise<void>;
  /** Closes without waiting for the other end, which may never answer. */
  readonly close: () => void;
  private readonly socket: WebSocket;

  constructor(token: string, onMessage: () => void) {
    super();
    const opening = Promise.withResolvers<boolean>();
    const closing = Promise.withResolvers<void>();
    this.opened = opening.promise;
    this.closed = closing.promise;
    this.close = () => {
      this.socket.close();
      opening.resolve(false);
      closing.resolve();
      this.rejectPending();
    };
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/rpc`, ["homebase", token]);
    this.socket.onopen = () => opening.resolve(true);
    this.socket.onclose = this.close;
    this.socket.onmessage = (event: MessageEvent<string>) => {
      onMessage();
      this.receive(JSON.parse(event.data) as Incoming);
    };
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  protected send(message: Outgoing): void {
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }
}
