import { Bell, Brain, CircleHelp, FileText, Info } from "lucide-react";
import { memo } from "react";
import type { Document, Row } from "../api/generated";
import { usePlace } from "../app/place";
import { Json } from "../requests/Subject";
import { Markdown } from "../text/Markdown";
import { Card, LinkCard } from "./Card";
import { Remark } from "./Remark";
import { RequestCard } from "./RequestCard";
import styles from "./Row.module.css";
import { RunEnd } from "./RunEnd";
import type { RowProps } from "./row";
import { SubagentCard } from "./Subagent";
import { UserMessage } from "./UserMessage";
import { CommandCard, EditCard, ToolCard } from "./WorkCards";

interface Props extends RowProps {
  canReplace: boolean;
  /** Given to the rows that comment on it. */
  previous?: Row;
}

export const RowView = memo(function RowView({ canReplace, previous, ...props }: Props) {
  const { row, directory } = props;
  if (row.userMessage) return <UserMessage {...props} message={row.userMessage} canReplace={canReplace} />;
  if (row.command) return <CommandCard {...props} command={row.command} />;
  if (row.fileChange) return <EditCard {...props} change={row.fileChange} />;
  if (row.toolCall) return <ToolCard {...props} call={row.toolCall} />;
  if (row.request) return <RequestCard {...props} request={row.request} previous={previous} />;
  if (row.subagent) return <SubagentCard row={row} subagent={row.subagent} />;
  if (row.document) return <DocumentCard row={row} document={row.document} />;
  if (row.runEnd) return <RunEnd end={row.runEnd} at={row.createdAt} reply={previous?.agentMessage?.text} />;
  if (row.notice) return <Remark icon={<Info aria-hidden />}>{row.notice.text}</Remark>;
  if (row.agentMessage) {
    return (
      <div className={styles.speech}>
        <Markdown text={row.agentMessage.text} directory={directory} />
      </div>
    );
  }
  if (row.reasoning) {
    return (
      <Card row={row} icon={Brain} title="Reasoning">
        <div className={styles.reasoning}>
          <Markdown text={row.reasoning.text || "The agent did not share it."} directory={directory} />
        </div>
      </Card>
    );
  }
  if (row.notification) {
    return (
      <div className={styles.notification}>
        <Bell role="img" aria-label="Notification" />
        <p>{row.notification.text}</p>
      </div>
    );
  }
  return (
    <Card row={row} icon={CircleHelp} title={`Unknown event ${row.unknownEvent?.name ?? ""}`}>
      <Json text={row.unknownEvent?.detail ?? JSON.stringify(row)} />
    </Card>
  );
});

function DocumentCard({ row, document: { path, title } }: { row: Row; document: Document }) {
  return (
    <LinkCard row={row} icon={FileText} title={title || path} href={usePlace().to({ pane: { pane: "files", path } })}>
      {title && title !== path && path}
    </LinkCard>
  );
}
