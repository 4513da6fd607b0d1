import { hasReason } from "../api/transport";
import type { Address } from "./invitation";
import { relayName, usePresence } from "./presence";

/** Says in a sentence or two why a computer cannot be reached. */
export function ConnectionError({ name, address, error }: { name: string; address: Address; error?: Error }) {
  if (hasReason(error, "DESKTOP_OFFLINE")) return <Offline name={name} address={address} />;
  if (hasReason(error, "DESKTOP_RECONNECTING")) return `${name} has lost its connection to the relay.`;
  if (hasReason(error, "RELAY_UNREACHABLE")) return `The relay at ${relayName(address)} cannot be reached.`;
  return !error || hasReason(error, "DISCONNECTED") ? "Connection lost." : error.message;
}

function Offline({ name, address }: { name: string; address: Address }) {
  const { lastSeen } = usePresence(address);
  return `${name} is offline.${lastSeen && ` ${lastSeen}.`}`;
}
