import { useQuery } from "@tanstack/react-query";
import { fullTime } from "../text/format";
import type { Address } from "./invitation";
import { presenceOf } from "./relay";

const refreshMs = 15_000;

export function usePresence(address: Address) {
  const query = useQuery({
    queryKey: ["presence", address.relay, address.desktop, address.pass],
    queryFn: () => presenceOf(address),
    refetchInterval: refreshMs,
    gcTime: 0,
  });
  // Whatever the relay says, this must not throw, or its computer could not be forgotten.
  const lastSeenAt = new Date(Number(query.data?.lastSeenAt) || Number.NaN).toJSON();
  return {
    error: query.error,
    online: query.error ? false : query.data?.online,
    lastSeen: lastSeenAt ? `Last seen ${fullTime(lastSeenAt)}` : "",
  };
}

export function relayName({ relay }: Address): string {
  return new URL(relay).host;
}
