import { type MouseEvent, useId, useRef, useState } from "react";
import { Link } from "wouter";
import { useAction } from "../api/client";
import type { Decision, Request, Session } from "../api/generated";
import { usePlace } from "../app/place";
import { answerRequest } from "../composer/AnswerNote";
import { useSubagentRow } from "../timeline/row";
import { Button } from "../ui/Button";
import { Failure } from "../ui/State";
import { FormField } from "./FormField";
import { type Edits, filledIn } from "./fields";
import { useArmed, useShortcuts } from "./guard";
import { answersOf, type Drafts, Questions } from "./Questions";
import styles from "./Requests.module.css";
import { Scroller, type Visibility } from "./Scroller";
import { Exact, Rules, Subject } from "./Subject";

/** About eight lines of a command, and four of rules. */
const enoughDetailsPx = 160;
const enoughRulesPx = 80;

export function PendingRequest({ session, request }: { session: Session; request: Request }) {
  const form = useRef<HTMLFormElement>(null);
  const headingId = useId();
  const [drafts, setDrafts] = useState<Drafts>({});
  const [edits, setEdits] = useState<Edits>(new Map());
  const questions = request.questionnaire?.questions ?? [];
  const asked = request.questionnaire?.elicitation;
  const answers = asked ? filledIn(questions, edits) : answersOf(questions, drafts);
  const respond = useAction((decision: Decision) =>
    answerRequest(session.id, request, decision, decision === "DECISION_ALLOW" ? answers : {}),
  );
  const [details, setDetails] = useState<Visibility>("hidden");
  const [rules, setRules] = useState<Visibility>("hidden");
  // Whoever has answered every question has read them. That does not hold for a form, which may come filled in.
  const allowable = questions.length && !asked ? Object.values(answers).every(Boolean) : details === "clear";
  const ready = useArmed() && details !== "hidden" && !respond.isPending && !respond.isSuccess;
  const [allow, deny] = buttonLabels(request);
  const hasRules = request.alwaysRules.length > 0;
  useShortcuts(form);

  const choice = (decision: Decision, letter: string, possible = true) => ({
    disabled: !ready || !possible,
    "aria-keyshortcuts": `Alt+${letter}`,
    onClick(event: MouseEvent) {
      event.preventDefault();
      // The second click of a double one was meant for the request before.
      if (event.detail > 1) return;
      // A half-written date or number would be sent as no answer.
      const unreadable = [...(form.current?.querySelectorAll("input") ?? [])].find(({ validity }) => validity.badInput);
      if (unreadable && decision === "DECISION_ALLOW") unreadable.reportValidity();
      else respond.mutate(decision);
    },
  });

  return (
    <form ref={form} aria-label="Request" aria-describedby={headingId} className={styles.request}>
      <div id={headingId} role="status" className={styles.heading}>
        <Heading request={request} />
        {request.threadId && <SubagentLink sessionId={session.id} threadId={request.threadId} />}
      </div>
      <Scroller label="Details" className={styles.details} enoughPx={enoughDetailsPx} onVisibility={setDetails}>
        <Subject request={request} directory={session.projectDirectory} />
        {asked ? (
          questions.map((question) => (
            <FormField
              key={question.id}
              question={question}
              answer={answers[question.id] ?? ""}
              onChange={(answer) => setEdits((earlier) => new Map(earlier).set(question.id, answer))}
            />
          ))
        ) : (
          <Questions questions={questions} drafts={drafts} onChange={setDrafts} />
        )}
      </Scroller>
      {hasRules && (
        <Scroller label="Rules" className={styles.rules} enoughPx={enoughRulesPx} onVisibility={setRules}>
          <Rules rules={request.alwaysRules}>“Always allow” saves for this session:</Rules>
        </Scroller>
      )}
      <Failure error={respond.error} />
      <footer>
        {asked && <Button {...choice("DECISION_CANCEL", "C")}>Cancel</Button>}
        <Button {...choice("DECISION_DENY", "X")}>{deny}</Button>
        {hasRules && <Button {...choice("DECISION_ALLOW_ALWAYS", "A", allowable && rules === "clear")}>Always allow</Button>}
        <Button kind="primary" type="submit" {...choice("DECISION_ALLOW", "Y", allowable)}>
          {allow}
        </Button>
      </footer>
    </form>
  );
}

/** For a yes and for a no. */
function buttonLabels({ plan, questionnaire }: Request): [string, string] {
  if (plan) return ["Approve plan", "Keep planning"];
  if (questionnaire?.elicitation?.url) return ["Done", "Decline"];
  if (questionnaire?.elicitation) return [questionnaire.questions.length ? "Send" : "Accept", "Decline"];
  return questionnaire?.questions.length ? ["Answer", "Skip"] : ["Allow", "Deny"];
}

/** Counts a command's lines, since blank ones can push its end out of sight. */
function Heading({ request: { command, fileChange, toolCall, plan, questionnaire } }: { request: Request }) {
  if (questionnaire?.elicitation) {
    return (
      <h2>
        The MCP server <Exact>{questionnaire.elicitation.server}</Exact> asks
      </h2>
    );
  }
  const lines = command?.commandLine.trimEnd().split("\n").length;
  const files = fileChange?.files.length;
  return (
    <h2>
      {command && (lines === 1 ? "Run this command?" : `Run this command of ${lines} lines?`)}
      {fileChange && (files === 1 ? "Change this file?" : `Change ${files} files?`)}
      {toolCall && (
        <>
          Use <Exact>{toolCall.name}</Exact>?
        </>
      )}
      {plan && "Go ahead with this plan?"}
      {questionnaire && (questionnaire.questions.length === 1 ? "A question" : `${questionnaire.questions.length} questions`)}
    </h2>
  );
}

function SubagentLink({ sessionId, threadId }: { sessionId: string; threadId: string }) {
  const title = useSubagentRow(sessionId, threadId)?.subagent?.title;
  return (
    <p>
      From <Link href={usePlace().to({ thread: threadId })}>subagent {title}</Link>
    </p>
  );
}
