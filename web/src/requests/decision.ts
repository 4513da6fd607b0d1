import type { Decision, Request } from "../api/generated";

/** Says in a word or two what a decision means for a request. One that ended with none has expired. */
export function decisionLabel({ plan, questionnaire, alwaysRules }: Request, decision: Decision): string {
  if (decision === "DECISION_UNSPECIFIED") return "Expired";
  if (decision === "DECISION_CANCEL") return "Cancelled";
  const denied = decision === "DECISION_DENY";
  if (questionnaire?.elicitation && denied) return "Declined";
  if (questionnaire?.elicitation && !questionnaire.questions.length) return "Accepted";
  if (plan) return denied ? "Sent back" : "Approved";
  if (questionnaire) return denied ? "Skipped" : "Answered";
  if (denied) return "Denied";
  return decision === "DECISION_ALLOW_ALWAYS" && alwaysRules.length ? "Always allowed" : "Allowed";
}
