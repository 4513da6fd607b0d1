/** See test/stage/relays.go. */
type Action =
  /** Drops the open links. */
  | "cut"
  | "kill"
  | "start"
  | "record"
  /** Silences every link that says anything before `restore`, until it is closed or cut. */
  | "stall"
  /** Drops every reply until `restore`. */
  | "lose"
  | "restore"
  /** Refuses the next three searches: as late, as busy, and for good. */
  | "refuse"
  /** These two apply to the next frame for a device. */
  | "tamper"
  | "replay";

/** A real relay with one account, behind a tap. */
export class Relay {
  constructor(
    readonly url: string,
    readonly token: string,
    private readonly control: string,
  ) {}

  async do(action: Action): Promise<void> {
    const response = await fetch(`${this.control}/${action}`, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
  }

  /** Returns all that has crossed it since `record`. */
  async recording(): Promise<Buffer> {
    return Buffer.from(await (await fetch(`${this.control}/recording`, { method: "POST" })).arrayBuffer());
  }
}
