import { create } from "zustand";
import { Reconnecting } from "../api/reconnecting";
import { backoffMs } from "../api/retry";
import { type FileSource, type FileUrl, hasReason, isTransient, type RpcError } from "../api/transport";
import { Channel } from "./channel";
import { fileUrl, saveFile } from "./files";
import type { Address } from "./invitation";
import type { Key } from "./key";

const quickCheckMs = 4000;
const maxAttempts = 6;
/** A channel that ends sooner counts as a failure, so that one which always does is not dialled in a tight loop. */
const stableMs = 1000;

/** Why the last channel ended, or did not open. */
export const useLastError = create<{ error?: RpcError }>(() => ({}));

export function isUnpaired(error: unknown): boolean {
  return hasReason(error, "UNKNOWN_PASS", "UNKNOWN_DESKTOP", "NOT_PAIRED");
}

/** The transport of a paired device. */
export class RemoteTransport extends Reconnecting {
  declare protected connection?: Channel;
  protected override readonly reconnectWaitMs = 60_000;
  private endBackoff?: () => void;

  /** It asks for the address at each dial, since another tab may have paired anew. */
  constructor(address: () => Address, key: Key) {
    super();
    void this.keepConnected(address, key);
    // A phone that slept, or changed networks, holds a socket that only looks open.
    const check = () => {
      this.connection?.check(quickCheckMs);
      this.endBackoff?.();
    };
    addEventListener("online", check);
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) check();
    });
  }

  fileUrl(source: FileSource): Promise<FileUrl> {
    return fileUrl(this, source);
  }

  saveFile(source: FileSource, name: string): Promise<void> {
    return saveFile(this, source, name);
  }

  protected mayRepeat(error: unknown, attempts: number): boolean {
    return attempts < maxAttempts && isTransient(error);
  }

  // It keeps dialling when told that it is unpaired, since that may be the relay's mistake.
  private async keepConnected(address: () => Address, key: Key): Promise<never> {
    for (let failures = 0; ; failures++) {
      const channel = new Channel(address(), key);
      this.connection = channel;
      const openedAt = (await channel.opened) && Date.now();
      if (openedAt) this.setState("online");
      const error = await channel.closed;
      if (openedAt && Date.now() - openedAt > stableMs) failures = 0;
      useLastError.setState({ error });
      this.setState(isUnpaired(error) ? "signedOut" : "offline");
      await new Promise<void>((resolve) => {
        this.endBackoff = resolve;
        setTimeout(resolve, backoffMs(failures));
      });
    }
  }
}
