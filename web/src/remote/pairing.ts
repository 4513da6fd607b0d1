import { backoffMs, sleep } from "../api/retry";
import { hasReason } from "../api/transport";
import { Channel } from "./channel";
import { idOf, type Paired, remember } from "./computers";
import type { Address, Invitation } from "./invitation";
import { deviceKey } from "./key";
import { dialMs } from "./relay";

const maxAttempts = 4;

/** Makes one request on a channel of its own, and again if the channel breaks before the reply. */
async function callOnce(address: Address, method: string, params: object): Promise<unknown> {
  const key = await deviceKey();
  const idempotencyKey = crypto.randomUUID();
  for (let attempts = 1; ; attempts++) {
    const channel = new Channel(address, key);
    try {
      if (!(await channel.opened)) throw await channel.closed;
      setTimeout(() => channel.close(), dialMs);
      return await channel.exchange({ method, params, idempotencyKey });
    } catch (error) {
      const cause = channel.isOpen ? error : await channel.closed;
      if (attempts === maxAttempts || !hasReason(cause, "DISCONNECTED", "DESKTOP_RECONNECTING", "RELAY_UNREACHABLE")) throw cause;
    } finally {
      channel.close();
    }
    await sleep(backoffMs(attempts));
  }
}

/** Spends an invitation. This device may repeat it until it expires. */
export async function pair({ address, secret }: Invitation, name: string): Promise<Paired> {
  const { pass, computerName } = (await callOnce(address, "rpc.pair", { secret, name })) as {
    pass: string;
    computerName: string;
  };
  const computer = { id: idOf(address), name: computerName, address: { ...address, pass } };
  remember(computer);
  return computer;
}

/** Has a computer revoke this device. */
export async function unpair({ address }: Paired): Promise<void> {
  await callOnce(address, "device.unpairSelf", {});
}
