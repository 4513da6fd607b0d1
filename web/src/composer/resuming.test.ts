import { expect, test } from "vitest";
import type { Message, Session } from "../api/generated";
import { message, runEnd, session } from "../testing/samples";
import { type HoldOptions, holdOptions, offersToContinue } from "./resuming";

const later = "2030-01-01T15:00:00Z";
const earlier = "2030-01-01T09:00:00Z";
const failed = runEnd({ outcome: "RUN_OUTCOME_FAILED", continuable: true });
const limited = runEnd({ outcome: "RUN_OUTCOME_USAGE_LIMIT", continuable: true, resetsAt: later });

test.each<[string, Partial<Session>, boolean]>([
  ["a failed run", { lastRunEnd: failed }, true],
  ["a finished run", { lastRunEnd: runEnd() }, false],
  ["a run that the user stopped", { lastRunEnd: { ...failed, reason: "STOPPED" } }, false],
  ["a session that works again", { lastRunEnd: failed, state: "SESSION_STATE_RUNNING" }, false],
  ["a session in a terminal", { lastRunEnd: failed, handedOver: true }, false],
])("Continue is offered for %s", (_, fields, offered) => expect(offersToContinue(session(fields))).toBe(offered));

const queued = [message()];
test.each<[string, Partial<Session>, Message[], Partial<HoldOptions>]>([
  ["a failure", { lastRunEnd: failed }, queued, { canContinue: true }],
  ["a failure, with nothing queued", { lastRunEnd: failed }, [], {}],
  ["a usage limit", { lastRunEnd: limited }, queued, { canContinue: true, reset: later }],
  ["a limit that has lifted", { lastRunEnd: { ...limited, resetsAt: earlier } }, queued, { canContinue: true }],
  ["a scheduled resume", { lastRunEnd: limited, resumesAt: later }, queued, { resumeLabel: "Send now" }],
  ["a terminal", { lastRunEnd: limited, handedOver: true }, queued, {}],
  [
    "an uncertain message",
    { lastRunEnd: limited },
    [message({ state: "MESSAGE_STATE_UNCERTAIN" })],
    { uncertain: true, resumeLabel: "Resend and resume" },
  ],
])("the options of a queue held for %s", (_, fields, messages, options) => {
  expect(holdOptions(session(fields), messages)).toEqual({
    uncertain: false,
    canContinue: false,
    resumeLabel: "Resume",
    ...options,
  });
});
