import { Check, CircleStop } from "lucide-react";
import type { RunEnd as End } from "../api/generated";
import { fullTime, shortTime } from "../text/format";
import { CopyButton } from "../ui/Copy";
import { Sentence } from "../ui/State";
import { Remark } from "./Remark";
import styles from "./Row.module.css";

export function RunEnd({ end, at, reply }: { end: End; at: string | null; reply?: string }) {
  const { outcome, message, resetsAt } = end;
  if (outcome === "RUN_OUTCOME_SUCCEEDED") {
    return (
      <div className={styles.finished}>
        <Remark icon={<Check aria-hidden />}>Finished {shortTime(at)}</Remark>
        <div className={styles.actions}>{reply && <CopyButton label="Copy reply" text={reply} />}</div>
      </div>
    );
  }
  if (outcome === "RUN_OUTCOME_INTERRUPTED") return <Remark icon={<CircleStop aria-hidden />}>{message || "Stopped."}</Remark>;
  const limited = outcome === "RUN_OUTCOME_USAGE_LIMIT";
  // No alert: it would be read out again whenever it scrolls into view.
  return (
    <div className={limited ? styles.limited : styles.failure}>
      <b>{heading(end)}</b>
      <p>
        <Sentence>{message}</Sentence>
      </p>
      {resetsAt && <p>It resets on {fullTime(resetsAt)}.</p>}
    </div>
  );
}

function heading({ outcome, reason, rateLimited }: End): string {
  if (reason === "PROMPT_BLOCKED") return "Blocked by a hook";
  if (rateLimited) return "Too many requests";
  return outcome === "RUN_OUTCOME_USAGE_LIMIT" ? "Usage limit reached" : "The run failed";
}
