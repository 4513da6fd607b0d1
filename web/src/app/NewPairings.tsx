import { fullTime } from "../text/format";
import { Button, LinkButton } from "../ui/Button";
import { Note } from "../ui/State";
import styles from "./App.module.css";
import { usePairings } from "./devices";

export function NewPairings() {
  const { news } = usePairings();
  if (!news.length) return null;
  const actions = (
    <>
      <LinkButton href="/settings">Review devices</LinkButton>
      <Button onClick={() => usePairings.setState({ news: [] })}>That was me</Button>
    </>
  );
  return (
    <div className={styles.notice}>
      <Note tone="warning" actions={actions}>
        {news.map(({ id, name, pairedAt }) => (
          <p key={id}>
            A device was paired with this computer: <bdi>“{name}”</bdi>, {fullTime(pairedAt)}.
          </p>
        ))}
      </Note>
    </div>
  );
}
