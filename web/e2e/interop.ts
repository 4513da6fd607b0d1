// Runs in a page, where remote.spec.ts calls it: the client's own channel, with no app around it.
import { Channel } from "../src/remote/channel";
import { parseLink } from "../src/remote/invitation";
import { deviceKey } from "../src/remote/key";
import { pair } from "../src/remote/pairing";

export async function open(link: string): Promise<Channel> {
  const { address } = await pair(parseLink(link), "Interop");
  const channel = new Channel(address, await deviceKey());
  await channel.opened;
  return channel;
}
