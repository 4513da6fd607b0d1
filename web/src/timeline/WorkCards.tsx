import { FilePen, ImageIcon, ScrollText, SquareTerminal, Wrench } from "lucide-react";
import type { Command, CommandOutput, FileChange, ToolCall } from "../api/generated";
import { usePlace } from "../app/place";
import { OutputTail } from "../output/OutputTail";
import { CommandText, FileDiffs, Json, Verbatim } from "../requests/Subject";
import { editSummary, toolSummary } from "../requests/summary";
import { FileImage } from "../text/MarkdownLinks";
import { LinkButton } from "../ui/Button";
import { Note } from "../ui/State";
import { Card } from "./Card";
import styles from "./Row.module.css";
import { isUnfinished, type RowProps } from "./row";

const runningLines = 4;
const openedLines = 20;

export function CommandCard({ row, sessionId, directory, command }: RowProps & { command: Command }) {
  const tail = (lines: number) =>
    (command.commandOutput || command.outputNotice) && <OutputTail sessionId={sessionId} row={row} lines={lines} />;
  const advice = command.advice && <p className={styles.aside}>{command.advice}</p>;
  return (
    <Card
      row={row}
      icon={SquareTerminal}
      title={<code>{command.commandLine.slice(0, 200)}</code>}
      status={command.exitCode ? `Exit ${command.exitCode}` : undefined}
      preview={isUnfinished(row) ? tail(runningLines) : advice}
    >
      <CommandText command={command} directory={directory} />
      {tail(openedLines) || <p className={styles.aside}>{isUnfinished(row) ? "No output yet." : "No output."}</p>}
      {advice}
      <WholeOutput rowId={row.id} output={command.commandOutput} label="Open output" />
    </Card>
  );
}

export function EditCard({ row, directory, change }: RowProps & { change: FileChange }) {
  return (
    <Card row={row} icon={FilePen} title={editSummary(change, directory)}>
      <FileDiffs change={change} directory={directory} />
      <WholeOutput rowId={row.id} output={change.commandOutput} notice={change.outputNotice} label="Open the whole diff" />
    </Card>
  );
}

export function ToolCard({ row, directory, call }: RowProps & { call: ToolCall }) {
  const image = call.imagePath && (
    <div className={styles.thumbnail}>
      <FileImage directory={directory} path={call.imagePath} alt="The image that the agent made" external />
    </div>
  );
  const href = usePlace().to({ pane: { pane: "files", path: call.imagePath } });
  return (
    <Card row={row} icon={Wrench} title={toolSummary(call, directory)} preview={image}>
      {image}
      <Json text={call.input} />
      {call.result && <Verbatim>{call.result}</Verbatim>}
      {call.truncated && <p className={styles.aside}>This is only the start.</p>}
      <WholeOutput rowId={row.id} output={call.commandOutput} notice={call.outputNotice} label="Open the whole output" />
      {image && (
        <LinkButton icon={ImageIcon} href={href}>
          Open the image
        </LinkButton>
      )}
    </Card>
  );
}

interface WholeOutputProps {
  rowId: string;
  output: CommandOutput | null;
  notice?: string;
  label: string;
}

function WholeOutput({ rowId, output, notice, label }: WholeOutputProps) {
  const href = usePlace().to({ pane: { pane: "output", output: rowId } });
  return (
    <>
      {notice && <Note tone="warning">{notice}</Note>}
      {output && (
        <LinkButton icon={ScrollText} href={href}>
          {label}
        </LinkButton>
      )}
    </>
  );
}
