import { Laptop, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useAction, useLink } from "../api/client";
import { computer as shown } from "../api/computer";
import { Cards, Page } from "../app/Page";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Note } from "../ui/State";
import { forget, type Paired, switchTo, useComputers } from "./computers";
import { unpair } from "./pairing";
import { relayName, usePresence } from "./presence";
import styles from "./Remote.module.css";
import { isUnpaired } from "./transport";

export function pairAnother(): void {
  location.assign("/pair");
}

export function Computers() {
  return (
    <Page title="Computers">
      <ComputerList />
      <Button icon={Plus} onClick={pairAnother}>
        Pair a computer
      </Button>
    </Page>
  );
}

export function ComputerList() {
  const { paired } = useComputers();
  const link = useLink();
  const [forgetting, setForgetting] = useState<Paired>();
  return (
    <>
      <Cards>
        {paired.map((computer) => (
          // A change of the link is a reason to ask the relay again.
          <Entry key={computer.id + link} computer={computer} onForget={() => setForgetting(computer)} />
        ))}
      </Cards>
      {forgetting && <Forget computer={forgetting} onClose={() => setForgetting(undefined)} />}
    </>
  );
}

function Entry({ computer, onForget }: { computer: Paired; onForget(): void }) {
  const presence = usePresence(computer.address);
  const isShown = computer.id === shown?.id;
  return (
    <li className={styles.computer} aria-current={isShown}>
      <Laptop aria-hidden className={presence.online ? styles.online : undefined} />
      <div>
        <strong>{computer.name}</strong>
        <p>
          {stateOf(presence)}
          {isShown && " · Shown now"}
        </p>
        <p>{relayName(computer.address)}</p>
      </div>
      {!isShown && <Button onClick={() => switchTo(computer)}>Switch</Button>}
      <Button icon={Trash2} label={`Forget ${computer.name}`} onClick={onForget} />
    </li>
  );
}

function stateOf({ error, online, lastSeen }: ReturnType<typeof usePresence>): string {
  if (error) return isUnpaired(error) ? "No longer paired" : "Its relay cannot be reached";
  if (online === undefined) return "Checking…";
  return online ? "Online" : lastSeen || "Offline";
}

function Forget({ computer, onClose }: { computer: Paired; onClose(): void }) {
  const remove = useAction(async (tell: boolean) => {
    if (tell) {
      await unpair(computer).catch((error) => {
        if (!isUnpaired(error)) throw error;
      });
    }
    await forget(computer);
    onClose();
  });
  return (
    <Dialog title={`Forget ${computer.name}?`} onClose={onClose}>
      <p>This device is unpaired, and its drafts and unsent messages for that computer are deleted. The sessions stay there.</p>
      {remove.error && (
        <Note tone="warning">The computer cannot be told now, so it would still list this device. You can revoke it there.</Note>
      )}
      <Actions>
        <Button onClick={onClose}>Cancel</Button>
        <Button kind="danger" disabled={remove.isPending} onClick={() => remove.mutate(!remove.error)}>
          {remove.error ? "Forget anyway" : "Forget"}
        </Button>
      </Actions>
    </Dialog>
  );
}
