import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Button } from "../ui/Button";
import { Note } from "../ui/State";
import { storedForAll } from "../ui/stored";
import styles from "./Remote.module.css";

const useOffer = storedForAll("keepPairing", { answered: false });

/** Firefox alone puts the question to the user. Others decide in silence, and may say yes once the app is installed. */
const promptsUser = navigator.userAgent.includes("Firefox/");

/** Reports whether only the user can keep the browser from deleting this device's key. */
async function needsConsent(): Promise<boolean> {
  if (!navigator.storage?.persist) return false;
  if (promptsUser) return !(await navigator.storage.persisted());
  await navigator.storage.persist();
  return false;
}

/** Asks for storage that the browser does not clear. Where that brings up a prompt, it first says why, once. */
export function KeepPairing() {
  const { answered } = useOffer();
  const consent = useQuery({ queryKey: ["keepPairing"], queryFn: needsConsent, staleTime: Infinity });
  if (answered || !consent.data) return null;
  const dismiss = () => useOffer.setState({ answered: true });
  const keep = () => {
    dismiss();
    void navigator.storage.persist();
  };
  const actions = (
    <>
      <Button onClick={keep}>Keep it</Button>
      <Button icon={X} label="Dismiss" onClick={dismiss} />
    </>
  );
  return (
    <div className={styles.notice}>
      <Note tone="info" actions={actions}>
        The browser may delete this pairing when it is short of room.
      </Note>
    </div>
  );
}
