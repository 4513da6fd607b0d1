import { ListChecks, MessageCircleQuestionMark, ShieldCheck, ShieldQuestionMark, ShieldX } from "lucide-react";
import type { Request, Row } from "../api/generated";
import { decisionLabel } from "../requests/decision";
import { Rules, Subject } from "../requests/Subject";
import { subjectSummary } from "../requests/summary";
import { Card } from "./Card";
import styles from "./Row.module.css";
import { isUnfinished, type RowProps } from "./row";

/** The record of a request. While it waits, it shows in the dock instead. */
export function RequestCard({ row, directory, request, previous }: RowProps & { request: Request; previous?: Row }) {
  if (isUnfinished(row)) return null;
  const summary = subjectSummary(request, directory);
  const repeats = previous && summary === subjectSummary(previous, directory);
  const answered = request.decision === "DECISION_ALLOW" || request.decision === "DECISION_ALLOW_ALWAYS";
  const answers = request.questionnaire?.questions.map(({ id, text, secret }) => ({
    id,
    text,
    answer: answered && (secret ? "A secret, which is not kept." : request.answers[id]),
  }));
  const given = answers?.filter(({ answer }) => answer);
  return (
    <Card
      row={row}
      icon={iconOf(request, answered)}
      title={repeats ? decisionLabel(request, request.decision) : summary}
      status={repeats ? null : decisionLabel(request, request.decision)}
      preview={given?.length ? given.map(({ id, answer }) => <p key={id}>{answer}</p>) : null}
    >
      <Subject request={request} directory={directory} />
      {answers?.map(({ id, text, answer }) => (
        <div key={id}>
          <p className={styles.aside}>{text}</p>
          <p>{answer || "No answer."}</p>
        </div>
      ))}
      {request.decision === "DECISION_ALLOW_ALWAYS" && (
        <Rules rules={request.alwaysRules}>Allowed for the rest of this session:</Rules>
      )}
    </Card>
  );
}

function iconOf({ plan, questionnaire, decision }: Request, allowed: boolean) {
  if (plan) return ListChecks;
  if (questionnaire) return MessageCircleQuestionMark;
  if (allowed) return ShieldCheck;
  return decision === "DECISION_DENY" ? ShieldX : ShieldQuestionMark;
}
