import { transport } from "../api/client";
import { retryTransient } from "../api/retry";
import { hasReason } from "../api/transport";
import { FileGone, forget, upload } from "./attachments";
import { addToDraft, beginReplace, blank, type Content, messageText } from "./drafts";
import { storedItems } from "./storedItems";

interface Outgoing extends Content {
  steer?: boolean;
  fast?: boolean;
  replaceMessageId?: string;
}

/** A message for which this device has no receipt. */
export interface Unsent extends Outgoing {
  operationId: string;
  sessionId: string;
  writtenAt: number;
  /** Homebase may have it, so it cannot be taken back. */
  offered?: boolean;
  refusal?: { message: string; sessionGone: boolean };
}

const unsent = storedItems<Unsent>("unsent");

function inOrder(byId = unsent.use.getState().byId): Unsent[] {
  return Object.values(byId)
    .filter((message) => message !== undefined)
    .sort((a, b) => a.writtenAt - b.writtenAt);
}

/** The unsent messages of every session, and the ids of those that this device could not store. */
export function useUnsent(): { messages: Unsent[]; unsaved: string[] } {
  const { byId, unsaved } = unsent.use();
  return { messages: inOrder(byId), unsaved };
}

/** Keeps a message on this device until Homebase has it. */
export function sendMessage(sessionId: string, message: Partial<Outgoing> & { text: string }): void {
  const operationId = crypto.randomUUID();
  // The clock may have been set back.
  const writtenAt = Math.max(Date.now(), (inOrder().at(-1)?.writtenAt ?? 0) + 1);
  unsent.put(operationId, { ...blank, ...message, operationId, sessionId, writtenAt });
}

export function retry({ operationId }: Unsent): void {
  update(operationId, { refusal: undefined, offered: false });
}

export function discard({ operationId, attachments }: Unsent): void {
  unsent.remove(operationId);
  attachments.forEach(forget);
}

/** Moves a message into a session's draft. */
export function putBack(message: Unsent, sessionId: string): void {
  if (message.replaceMessageId && !message.refusal) beginReplace(sessionId, message.replaceMessageId, blank);
  addToDraft(sessionId, message.text, message);
  unsent.remove(message.operationId);
}

/**
 * Sends each session's messages in order, from now on. Every tab does, with no lock that a sleeping one could keep:
 * Homebase takes an operation id once, and no tab goes on to the next message without a receipt.
 */
export function deliverUnsent(): void {
  const busy = new Set<string>();
  const advance = () => {
    if (transport.state() !== "online") return;
    for (const [sessionId, [first]] of Map.groupBy(inOrder(), (message) => message.sessionId)) {
      // Those behind a refused message wait, since they may depend on it.
      if (!first || first.refusal || busy.has(sessionId)) continue;
      busy.add(sessionId);
      void deliver(first).then(() => {
        busy.delete(sessionId);
        advance();
      });
    }
  };
  unsent.use.subscribe(advance);
  transport.subscribe(advance);
  advance();
}

async function deliver(message: Unsent): Promise<void> {
  const { operationId, sessionId, attachments } = message;
  try {
    for (const attached of attachments) {
      await upload(sessionId, attached).catch((error) => {
        // Homebase may have it all the same, and refuses the message if not.
        if (!(error instanceof FileGone)) throw error;
      });
    }
    // It may have been taken back meanwhile, or refused in another tab.
    const current = unsent.get(operationId);
    if (!current || current.refusal) return;
    update(operationId, { offered: true });
    await retryTransient(() =>
      transport.call("outbox.submit", {
        appSessionId: sessionId,
        operationId,
        text: messageText(message),
        attachmentIds: attachments.map(({ id }) => id),
        sendMode: message.steer ? "SEND_MODE_STEER" : "SEND_MODE_QUEUE",
        speedMode: message.fast ? "SPEED_MODE_FAST" : undefined,
        replaceMessageId: message.replaceMessageId,
      }),
    );
    discard(message);
  } catch (error) {
    const sessionGone = hasReason(error, "SESSION_NOT_FOUND", "SESSION_DELETED");
    update(operationId, { refusal: { message: (error as Error).message, sessionGone } });
  }
}

function update(operationId: string, change: Partial<Unsent>): void {
  const message = unsent.get(operationId);
  if (message) unsent.put(operationId, { ...message, ...change });
}
