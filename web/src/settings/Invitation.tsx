import encodeQR from "qr";
import { useEffect, useState } from "react";
import { transport, useAction } from "../api/client";
import type { InviteDeviceResponse } from "../api/generated";
import { useDevices } from "../app/devices";
import { shortTime } from "../text/format";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/Copy";
import { Dialog } from "../ui/Dialog";
import { Input } from "../ui/Field";
import { Failure, Loading, Note } from "../ui/State";
import styles from "./Settings.module.css";

/** Shows a new pairing link until a device has spent it. */
export default function Invitation({ onClose }: { onClose(): void }) {
  const { mutate: invite, data: invitation, error } = useAction(() => transport.call("device.invite", {}));
  const spent = useDevices(({ devices }) => devices?.some(({ invitationId }) => invitationId === invitation?.invitationId));
  useEffect(() => invite(), [invite]);
  useEffect(() => {
    if (spent) onClose();
  }, [spent, onClose]);
  return (
    <Dialog title="Pair a device" onClose={onClose}>
      <Failure error={error} onRetry={() => invite()} />
      {invitation ? <Code invitation={invitation} onRenew={() => invite()} /> : !error && <Loading />}
    </Dialog>
  );
}

function Code({ invitation: { link, expiresAt }, onRenew }: { invitation: InviteDeviceResponse; onRenew(): void }) {
  const [expired, setExpired] = useState(false);
  // A single timer would stand still while the computer sleeps.
  useEffect(() => {
    const timer = setInterval(() => setExpired(Date.now() >= Date.parse(expiresAt ?? "")), 1000);
    return () => clearInterval(timer);
  }, [expiresAt]);
  if (expired) {
    return (
      <Note tone="info" actions={<Button onClick={onRenew}>Make a new one</Button>}>
        The link has expired.
      </Note>
    );
  }
  return (
    <>
      <p>Scan this with the phone’s camera, or open the link on the device.</p>
      <img
        alt="QR code of the link"
        className={styles.code}
        src={encodeQR(link, "data-url", { ecc: "low", border: 4, scale: 5 })}
      />
      <div className={styles.link}>
        <Input aria-label="Pairing link" readOnly value={link} onFocus={(event) => event.target.select()} />
        <CopyButton label="Copy the link" text={link} />
      </div>
      <Note tone="info">It works once, until {shortTime(expiresAt)}. Whoever has it can drive your agents.</Note>
    </>
  );
}
