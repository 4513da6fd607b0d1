import { ArrowLeft, Bot } from "lucide-react";
import { useCall } from "../api/client";
import type { Row, Subagent } from "../api/generated";
import { usePlace } from "../app/place";
import { LinkButton } from "../ui/Button";
import { LinkCard, Status } from "./Card";
import styles from "./Row.module.css";
import { isUnfinished, useRow, useSubagentRow } from "./row";

export function SubagentCard({ row, subagent: { threadId, title, prompt, result } }: { row: Row; subagent: Subagent }) {
  return (
    <LinkCard row={row} icon={Bot} title={titled(title)} href={usePlace().to({ thread: threadId })}>
      {(result || prompt).slice(0, 400)}
    </LinkCard>
  );
}

/** Heads a subagent's timeline. */
export function ThreadBar({ sessionId, threadId }: { sessionId: string; threadId: string }) {
  const listed = useSubagentRow(sessionId, threadId);
  const home = usePlace().to({ thread: undefined });
  return (
    <nav aria-label="Subagent" className={styles.thread}>
      {listed ? (
        <Origin sessionId={sessionId} listed={listed} />
      ) : (
        <LinkButton icon={ArrowLeft} label="Leave subagent" href={home} />
      )}
    </nav>
  );
}

/** Leads back to the subagent's row, which may be in another's thread, or to the end there while the work goes on. */
function Origin({ sessionId, listed }: { sessionId: string; listed: Row }) {
  const { row = listed } = useRow(sessionId, listed.id);
  const thread = useCall("timeline.getRow", { appSessionId: sessionId, rowId: row.id }).data?.threadId;
  const href = usePlace().to({ thread, row: isUnfinished(row) ? undefined : row.id });
  return (
    <>
      <LinkButton icon={ArrowLeft} label="Leave subagent" href={href} />
      <h2>{titled(row.subagent?.title)}</h2>
      <Status row={row} word={row.state === "ROW_STATE_COMPLETED" ? "Finished" : undefined} />
    </>
  );
}

function titled(title?: string): string {
  return title ? `Subagent: ${title}` : "Subagent";
}
