import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { create } from "zustand";
import { useLink } from "../api/client";
import type { Row, RowState } from "../api/generated";
import { Spinner } from "../ui/State";
import styles from "./Card.module.css";
import { isUnfinished } from "./row";

/** By row id, since a card that scrolls out of sight is unmounted. */
const useOpened = create<Partial<Record<string, boolean>>>(() => ({}));

const stateWords: Partial<Record<RowState, string>> = {
  ROW_STATE_BACKGROUND: "In background",
  ROW_STATE_FAILED: "Failed",
  ROW_STATE_DENIED: "Denied",
  ROW_STATE_INTERRUPTED: "Stopped",
};

interface LineProps {
  row: Row;
  icon: LucideIcon;
  title: ReactNode;
  /** Takes the place of the word for the row's state, even if null. */
  status?: string | null;
}

/** One line that opens. While it is closed, `preview` shows under it. */
export function Card({ preview, children, ...line }: LineProps & { preview?: ReactNode; children: ReactNode }) {
  const { id } = line.row;
  const open = useOpened((opened) => opened[id] ?? false);
  const detail = open ? children : preview;
  return (
    <>
      <button type="button" className={styles.line} aria-expanded={open} onClick={() => useOpened.setState({ [id]: !open })}>
        <Line {...line} />
      </button>
      {detail && <div className={styles.detail}>{detail}</div>}
    </>
  );
}

/** One line that leads somewhere. */
export function LinkCard({ href, children, ...line }: LineProps & { href: string; children?: ReactNode }) {
  return (
    <Link href={href} className={styles.link}>
      <span className={styles.line}>
        <Line {...line} />
      </span>
      {children && <span className={styles.excerpt}>{children}</span>}
    </Link>
  );
}

function Line({ row, icon: Icon, title, status }: LineProps) {
  return (
    <>
      <Icon aria-hidden />
      <span className={styles.title}>{title}</span>
      <Status row={row} word={status} />
      <ChevronRight aria-hidden className={styles.chevron} />
    </>
  );
}

export function Status({ row, word = stateWords[row.state] }: { row: Row; word?: string | null }) {
  const online = useLink() === "online";
  return (
    <>
      {word && (
        <span className={styles.status} data-failed={row.state === "ROW_STATE_FAILED" || undefined}>
          {word}
        </span>
      )}
      {isUnfinished(row) && online && (
        <span role="img" aria-label="In progress" className={styles.progress}>
          <Spinner />
        </span>
      )}
    </>
  );
}
