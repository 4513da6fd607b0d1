import { useEffect, useState } from "react";
import { follow } from "../api/client";
import type { Message, Run, Session } from "../api/generated";
import { isBlocked } from "./resuming";
import { useUnchangedFor } from "./useUnchangedFor";

interface Queue {
  /** The message that is on its way to begin or join a run. At first it has no row, which would come and go every time. */
  starting?: Message;
  waiting: Message[];
  error: Error | null;
}

/** Longer than an agent usually takes to start, and to take a steer between steps. */
const startMs = 5000;
const steerMs = 1000;

const steers = (message: Message) => message.sendMode === "SEND_MODE_STEER";

/** Reports the whole queue at first and after each change, until the signal aborts. */
export function watchQueue(appSessionId: string, onChange: (messages: Message[]) => void, signal: AbortSignal): Promise<void> {
  let queue: Message[] = [];
  return follow(
    "outbox.watch",
    () => ({ appSessionId }),
    ({ messageIds, messages: changed }) => {
      const byId = new Map([...queue, ...changed].map((message) => [message.id, message]));
      queue = messageIds.flatMap((id) => byId.get(id) ?? []);
      onChange(queue);
    },
    signal,
  );
}

/** Returns the message that is about to reach the agent, if the queue is not held. */
export function nextMessage(messages: Message[], activeRun: Run | null): Message | undefined {
  return messages.find((message) => !isBlocked(message) && (!activeRun || message.id === activeRun.messageId || steers(message)));
}

/** The messages that Homebase has and the agent has not, live. */
export function useQueue({ id, queuedCount, queueHeld, activeRun }: Session): Queue {
  const [messages, setMessages] = useState<Message[]>([]);
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    const watching = new AbortController();
    watchQueue(id, setMessages, watching.signal).catch(setError);
    return () => watching.abort();
  }, [id]);

  const next = nextMessage(messages, activeRun);
  const stalled = useUnchangedFor(next?.id, next && steers(next) ? steerMs : startMs);
  const starting = queueHeld || stalled ? undefined : next;
  return { starting, waiting: messages.filter((message) => message !== starting), error: queuedCount ? error : null };
}
