import { Laptop, Link2Off, QrCode } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "../api/client";
import { hasReason } from "../api/transport";
import { Button } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Failure, Note } from "../ui/State";
import { ConnectionError } from "./ConnectionError";
import { findComputer, idOf, switchTo, useComputers } from "./computers";
import { Install, shouldInstallFirst } from "./Install";
import { type Invitation, parseLink } from "./invitation";
import { LinkEntry } from "./LinkEntry";
import { pair } from "./pairing";
import { setPendingLink, usePendingLink } from "./pendingLink";
import { relayName } from "./presence";
import { Screen } from "./Screen";

/** Pairs with the link that the page was opened with, or asks for one. */
export function Pair() {
  const { link, agreedName } = usePendingLink();
  const [inBrowser, setInBrowser] = useState(false);
  const [spent, setSpent] = useState(false);
  if (!link) return <EnterLink spent={spent} />;
  let invitation: Invitation;
  try {
    invitation = parseLink(link);
  } catch (error) {
    return (
      <EnterLink>
        <Failure error={error as Error} />
      </EnterLink>
    );
  }
  if (shouldInstallFirst() && !inBrowser && !agreedName) return <Install link={link} onSkip={() => setInBrowser(true)} />;
  const end = (spent: boolean) => {
    setSpent(spent);
    setPendingLink();
  };
  return <Confirm key={link} invitation={invitation} onEnd={end} />;
}

function EnterLink({ spent, children }: { spent?: boolean; children?: ReactNode }) {
  const hasComputers = useComputers(({ paired }) => paired.length > 0);
  const lead = (
    <>
      {spent ? "A link works once, within ten minutes. For a new one, run" : "At the computer, run"} <code>homebase pair</code> or
      choose “Pair a device” in Settings.
    </>
  );
  return (
    <Screen
      icon={spent ? Link2Off : QrCode}
      title={spent ? "This link is spent or has expired" : "Pair with your computer"}
      lead={lead}
    >
      {children}
      <LinkEntry />
      {hasComputers && (
        <Button kind="quiet" onClick={() => location.replace("/")}>
          Back to Homebase
        </Button>
      )}
    </Screen>
  );
}

function Confirm({ invitation, onEnd }: { invitation: Invitation; onEnd(spent: boolean): void }) {
  const { address } = invitation;
  const [name, setName] = useState(() => usePendingLink.getState().agreedName ?? guessName());
  const [known] = useState(() => findComputer(idOf(address)));
  const pairing = useAction(async () => {
    const agreedName = name.trim() || guessName();
    usePendingLink.setState({ agreedName });
    try {
      const computer = await pair(invitation, agreedName);
      usePendingLink.persist.clearStorage();
      switchTo(computer);
    } catch (error) {
      if (hasReason(error, "LINK_EXPIRED", "UNKNOWN_PASS", "UNKNOWN_DESKTOP", "NOT_PAIRED")) onEnd(true);
      throw error;
    }
  });
  const { mutate } = pairing;
  // Resumes a pairing that a reload interrupted.
  useEffect(() => {
    if (usePendingLink.getState().agreedName) mutate();
  }, [mutate]);
  const busy = pairing.isPending || pairing.isSuccess;
  return (
    <Screen
      icon={Laptop}
      title={known ? `Pair again with ${known.name}?` : "Pair with a new computer?"}
      lead={
        <>
          This device will drive its agents through <strong>{relayName(address)}</strong>, encrypted from end to end.
        </>
      }
    >
      <Form action={{ mutate, isPending: busy, error: null }}>
        {!known && (
          <Note tone="info">Go on only if you made this link yourself. The computer’s owner gets all that you send.</Note>
        )}
        <Field label="Name of this device">
          {(id) => (
            <Input id={id} maxLength={60} readOnly={busy} value={name} onChange={(event) => setName(event.target.value)} />
          )}
        </Field>
        {pairing.error && (
          <Note tone="danger">
            <ConnectionError name={known?.name ?? "The computer"} address={address} error={pairing.error} />
          </Note>
        )}
        <Button type="submit" kind="primary" disabled={busy}>
          {busy ? "Pairing…" : "Pair"}
        </Button>
        <Button kind="quiet" disabled={busy} onClick={() => onEnd(false)}>
          Cancel
        </Button>
      </Form>
    </Screen>
  );
}

function guessName(): string {
  return /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? (navigator.maxTouchPoints ? "Phone" : "Browser");
}
