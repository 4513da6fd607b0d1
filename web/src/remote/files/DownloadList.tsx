import { X } from "lucide-react";
import { byteSize } from "../../text/format";
import { Button } from "../../ui/Button";
import { Note } from "../../ui/State";
import styles from "./DownloadList.module.css";
import { type Download, useDownloads } from "./downloads";

export function DownloadList() {
  const downloads = useDownloads();
  if (downloads.length === 0) return null;
  return (
    <section aria-label="Downloads" className={styles.list}>
      {downloads.map((one) => (one.error ? <Failed key={one.id} {...one} /> : <Running key={one.id} {...one} />))}
    </section>
  );
}

function Running({ name, sentBytes, byteCount, dismiss }: Download) {
  return (
    <div className={styles.running}>
      <strong>{name}</strong>
      <span>
        {byteSize(sentBytes)} of {byteSize(byteCount)}. Keep this page open.
      </span>
      <progress aria-label={name} value={sentBytes} max={byteCount || 1} />
      <Button icon={X} label="Cancel the download" onClick={dismiss} />
    </div>
  );
}

function Failed({ name, error, retry, dismiss }: Download) {
  const actions = (
    <div className={styles.choice}>
      <Button onClick={retry}>Try again</Button>
      <Button icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
  return (
    <Note tone="danger" actions={actions}>
      <strong>{name}</strong> was not saved. {error?.message}
    </Note>
  );
}
