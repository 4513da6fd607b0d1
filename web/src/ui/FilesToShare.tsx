import { Share, X } from "lucide-react";
import { useState } from "react";
import { Button } from "./Button";
import styles from "./FilesToShare.module.css";
import { Note } from "./State";
import { useFilesToShare } from "./save";

export function FilesToShare() {
  const waiting = useFilesToShare();
  if (waiting.length === 0) return null;
  return (
    <section aria-label="Files to save" className={styles.list}>
      {waiting.map(({ id, file }) => (
        <Ready key={id} id={id} file={file} />
      ))}
    </section>
  );
}

function Ready({ id, file }: { id: string; file: File }) {
  const [error, setError] = useState<Error>();
  const dismiss = () => useFilesToShare.setState((waiting) => waiting.filter((other) => other.id !== id), true);
  const share = async () => {
    try {
      await navigator.share({ files: [file] }); // Nothing is awaited before it, or the tap would not count.
      dismiss();
    } catch (thrown) {
      const closedByUser = (thrown as Error).name === "AbortError";
      setError(closedByUser ? undefined : (thrown as Error));
    }
  };
  const actions = (
    <>
      <Button kind="primary" icon={Share} onClick={share}>
        Save or open
      </Button>
      <Button icon={X} label="Dismiss" onClick={dismiss} />
    </>
  );
  return (
    <Note tone={error ? "danger" : "info"} actions={actions}>
      <strong>{file.name}</strong> {error ? `was not saved. ${error.message}` : "is ready."}
    </Note>
  );
}
