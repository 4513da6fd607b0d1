import { create } from "zustand";
import { follow, refresh, useCall } from "../api/client";
import type { Session } from "../api/generated";

interface Sessions {
  byId: Partial<Record<string, Session>>;
  loaded: boolean;
  error?: Error;
}

/** Every session that is not archived, live, and archived ones that have changed since. */
export const useSessions = create<Sessions>(() => ({ byId: {}, loaded: false }));

export function watchSessions(): void {
  // Until the stream has caught up, it fills a new set, which then drops what has gone meanwhile.
  let snapshot: Sessions["byId"] | undefined;
  const restart = () => {
    snapshot = {};
    return {};
  };
  follow(
    "session.watch",
    restart,
    ({ upsert, deleted, caughtUp }) => {
      const byId = snapshot ?? { ...useSessions.getState().byId };
      if (upsert) byId[upsert.id] = upsert;
      if (deleted) delete byId[deleted];
      if (deleted || caughtUp) void refresh("session.get"); // An archived session is not in the set.
      if (caughtUp) snapshot = undefined;
      if (!snapshot) useSessions.setState({ byId, loaded: true });
    },
    new AbortController().signal,
  ).catch((error: Error) => useSessions.setState({ error }));
}

export function useSession(id: string): { session?: Session; error: Error | null } {
  const live = useSessions((state) => state.byId[id]);
  const loaded = useSessions((state) => state.loaded);
  const fetched = useCall("session.get", { appSessionId: id }, { enabled: loaded && !live });
  return live ? { session: live, error: null } : { session: fetched.data?.session ?? undefined, error: fetched.error };
}
