import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { follow, transport } from "../api/client";
import type { Message, Session } from "../api/generated";
import { useUnchangedFor } from "./useUnchangedFor";

interface Queue {
  /** The message that is on its way to begin or join a run. At first it has no row, which would come and go every time. */
  starting?: Message;
  waiting: Message[];
  error: Error | null;
}

/** Each takes one of a connection's 256 streams. Edits further back show with the next change to the queue. */
const maxTracked = 64;
/** Longer than an agent usually takes to start, and to take a steer between steps. */
const startMs = 5000;
const steerMs = 1000;

const steers = (message: Message) => message.sendMode === "SEND_MODE_STEER";

/** The messages that Homebase has and the agent has not, live. */
export function useQueue({ id: appSessionId, queuedCount, activeAt, queueHeld, activeRun }: Session): Queue {
  // The session tells when messages come and go, but only a message's own stream tells of an edit.
  const { data, error } = useQuery({
    queryKey: ["outbox.list", appSessionId, queuedCount, activeAt, queueHeld],
    queryFn: ({ signal }) => transport.call("outbox.list", { appSessionId }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const listed = (queuedCount && data?.messages) || [];
  const tracked = useTracked(appSessionId, listed.slice(0, maxTracked));
  const messages = listed
    .map((message) => tracked[message.id] ?? message)
    .filter(({ state }) => state !== "MESSAGE_STATE_DELIVERED" && state !== "MESSAGE_STATE_CANCELLED");

  const next = activeRun ? messages.find((message) => message.id === activeRun.messageId || steers(message)) : messages[0];
  const stalled = useUnchangedFor(next?.id, next && steers(next) ? steerMs : startMs);
  const starting = queueHeld || stalled ? undefined : next;
  return { starting, waiting: messages.filter((message) => message !== starting), error: queuedCount ? error : null };
}

function useTracked(appSessionId: string, messages: Message[]): Partial<Record<string, Message | null>> {
  const [tracked, setTracked] = useState<Record<string, Message | null>>({});
  const ids = messages.map(({ id }) => id).join();
  useEffect(() => {
    const tracking = new AbortController();
    for (const messageId of ids.split(",").filter(Boolean)) {
      follow(
        "outbox.track",
        () => ({ appSessionId, messageId }),
        ({ message }) => setTracked((known) => ({ ...known, [messageId]: message })),
        tracking.signal,
      ).catch(() => setTracked((known) => ({ ...known, [messageId]: null }))); // The list still has it.
    }
    return () => tracking.abort();
  }, [appSessionId, ids]);
  return tracked;
}
