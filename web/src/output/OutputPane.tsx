import { useQuery } from "@tanstack/react-query";
import { Copy, Download, Search, SquareTerminal, TextWrap } from "lucide-react";
import { useState } from "react";
import { transport, useAction } from "../api/client";
import type { Row, Session } from "../api/generated";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { byteSize } from "../text/format";
import { isUnfinished, useRow } from "../timeline/row";
import { Button } from "../ui/Button";
import { copyWhenRead } from "../ui/clipboard";
import { Menu, MenuItem } from "../ui/Menu";
import { Empty, Failure, Loaded, Loading, Note } from "../ui/State";
import { stored } from "../ui/stored";
import { plainText } from "./escapes";
import { IncompleteNote } from "./IncompleteNote";
import styles from "./Output.module.css";
import { endsOf, outputOf, readEnd, type Source, sourceOf } from "./source";
import { stateOf, titleOf } from "./summary";
import { Viewer } from "./Viewer";

const useWrap = stored("outputWrap", { wrap: true });

const maxCopyBytes = 1024 * 1024;
const confirmationMs = 3000;

export default function OutputPane({ session, rowId }: { session: Session; rowId: string }) {
  const { row, error } = useRow(session.id, rowId);
  if (row) return <RowOutput row={row} whole={sourceOf(session.id, row)} />;
  return (
    <>
      <PaneBar title="Output" />
      <div className={styles.notes}>
        <Failure error={error} />
      </div>
      {!error && <Loading />}
    </>
  );
}

/** Only Select all makes a selection that starts and ends at the viewer itself. */
function isAllSelected(): boolean {
  const { anchorNode, focusNode, isCollapsed } = getSelection() ?? {};
  return !isCollapsed && anchorNode === focusNode && anchorNode instanceof Element && anchorNode.matches("[role=log]");
}

function RowOutput({ row, whole }: { row: Row; whole?: Source }) {
  const { wrap } = useWrap();
  const { pane } = usePlace();
  const [searching, setSearching] = useState(pane?.pane === "output" && !!pane.find);
  const [wantsEnds, setWantsEnds] = useState(false);
  const hasEnds = !!whole?.params.commandOutput.artifact?.hasEnds;
  const ends = useQuery({ queryKey: ["outputEnds", whole], queryFn: () => whole && endsOf(whole), enabled: hasEnds });
  const onlyEnds = !!ends.data && ends.data.size === whole?.size;
  const source = wantsEnds ? ends.data : whole;
  const running = isUnfinished(row);

  const copy = useAction(async (source: Source) => {
    await copyWhenRead(readEnd(source, maxCopyBytes).then(plainText));
    setTimeout(copy.reset, confirmationMs);
  });
  const download = useAction(async ({ params }: Source) => {
    const name = row.fileChange ? "changes.patch" : wantsEnds ? "output-ends.log" : "output.log";
    await transport.saveFile({ method: "run.chatCommandOutputRead", params }, name);
  });
  const copied = source && source.size > maxCopyBytes ? `the last ${byteSize(maxCopyBytes)}` : "all the text";

  const view = (source?: Source) =>
    source?.size ? (
      <Viewer
        key={source.params.part}
        source={source}
        wrap={wrap}
        patch={!!row.fileChange}
        running={running}
        searching={searching}
        onSearchClosed={() => setSearching(false)}
      />
    ) : (
      <Empty icon={SquareTerminal} title={running ? "No output yet" : "No output"} />
    );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: The browser's own search and copying would see only what is near the screen.
    <div
      className={styles.pane}
      onCopy={(event) => {
        if (!source || !isAllSelected()) return;
        event.preventDefault();
        copy.mutate(source);
      }}
      onKeyDown={(event) => {
        if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        setSearching(true);
        event.currentTarget.querySelector<HTMLElement>("search input")?.focus();
      }}
    >
      <PaneBar title={titleOf(row)} subtitle={[stateOf(row), whole && byteSize(whole.size)].filter(Boolean).join(" · ")}>
        {!!source?.size && (
          <>
            <Button icon={Search} label="Search the output" aria-pressed={searching} onClick={() => setSearching(!searching)} />
            <Button icon={TextWrap} label="Wrap lines" aria-pressed={wrap} onClick={() => useWrap.setState({ wrap: !wrap })} />
            <Menu label="Copy or download">
              <MenuItem icon={Copy} onSelect={() => copy.mutate(source)}>
                Copy {copied}
              </MenuItem>
              <MenuItem icon={Download} onSelect={() => download.mutate(source)}>
                Download {byteSize(source.size)}
              </MenuItem>
            </Menu>
          </>
        )}
      </PaneBar>
      {row.command && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
        <pre tabIndex={0} className={styles.command}>
          {row.command.commandLine}
        </pre>
      )}
      <div className={styles.notes}>
        <IncompleteNote
          output={whole?.params.commandOutput}
          notice={outputOf(row)?.outputNotice}
          showsEnds={wantsEnds || onlyEnds}
          onShowEnds={hasEnds && !ends.isPending && !onlyEnds ? setWantsEnds : undefined}
        />
        <Failure error={copy.error ?? download.error} />
        {copy.isSuccess && <Note tone="info">Copied {copied}.</Note>}
      </div>
      {wantsEnds ? <Loaded query={ends}>{view}</Loaded> : view(whole)}
    </div>
  );
}
