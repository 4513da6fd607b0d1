import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./State.module.css";

export function Spinner() {
  return <LoaderCircle aria-hidden className={styles.spinner} />;
}

/** Appears only after a moment, so that a quick load does not flash. */
export function Loading() {
  return (
    <div role="status" className={styles.loading}>
      <Spinner />
      Loading…
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className={styles.empty}>
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

const noteIcons = { info: Info, warning: TriangleAlert, danger: CircleAlert };

/** A remark in the flow of the page, with room for buttons. It covers nothing. */
export function Note({ tone, actions, children }: { tone: keyof typeof noteIcons; actions?: ReactNode; children: ReactNode }) {
  const Icon = noteIcons[tone];
  return (
    <div role={tone === "danger" ? "alert" : "status"} className={`${styles.note} ${styles[tone]}`}>
      <Icon aria-hidden />
      <div className={styles.words}>{children}</div>
      {actions}
    </div>
  );
}

/** Sets the commands in one of Homebase's own messages as code. */
export function Sentence({ children }: { children: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: The parts never move.
  return children.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
}

/** Shows nothing without an error. */
export function Failure({ error, onRetry }: { error: Error | null | undefined; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <Note tone="danger" actions={onRetry && <Button onClick={onRetry}>Try again</Button>}>
      <Sentence>{error.message}</Sentence>
    </Note>
  );
}

/** Shows a query's result, or that it is loading or has failed. */
export function Loaded<Data>({ query, children }: { query: UseQueryResult<Data>; children: (data: Data) => ReactNode }) {
  if (query.error) {
    return (
      <div className={styles.failed}>
        <Failure error={query.error} onRetry={() => void query.refetch()} />
      </div>
    );
  }
  return query.data === undefined ? <Loading /> : children(query.data);
}
