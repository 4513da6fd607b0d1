import { CircleAlert, CircleCheck, Plus, Smartphone } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { transport, useAction } from "../api/client";
import type { Device, Link } from "../api/generated";
import { useDevices, usePairings } from "../app/devices";
import { Cards, Section } from "../app/Page";
import { fullTime } from "../text/format";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { CommandLine } from "../ui/Copy";
import { Failure, Sentence } from "../ui/State";
import { Entry } from "./Entry";
import styles from "./Settings.module.css";

const Invitation = lazy(() => import("./Invitation"));

export function RemoteAccess() {
  const { link, devices, error } = useDevices();
  const [inviting, setInviting] = useState(false);
  const [revoking, setRevoking] = useState<Device>();
  const invite = link && link.state !== "LINK_STATE_OFF" && (
    <Button icon={Plus} disabled={link.state !== "LINK_STATE_UP"} onClick={() => setInviting(true)}>
      Pair a device
    </Button>
  );
  return (
    <Section title="Remote access" actions={invite}>
      <Failure error={error} />
      {link && (
        <Cards>
          <State link={link} />
          {devices?.map((device) => (
            <Entry key={device.id} icon={<Smartphone aria-hidden />} title={device.name} detail={historyOf(device)}>
              <Button kind="danger" onClick={() => setRevoking(device)}>
                Revoke
              </Button>
            </Entry>
          ))}
        </Cards>
      )}
      <Suspense>{inviting && <Invitation onClose={() => setInviting(false)} />}</Suspense>
      {revoking && <Revoke device={revoking} onClose={() => setRevoking(undefined)} />}
    </Section>
  );
}

function historyOf({ connected, lastSeenAt, pairedAt }: Device): string {
  return `${connected ? "Connected" : `Last seen ${fullTime(lastSeenAt ?? pairedAt)}`} · Paired ${fullTime(pairedAt)}`;
}

function State({ link: { state, relayUrl, hostedAddress, problem } }: { link: Link }) {
  if (state === "LINK_STATE_UP") {
    const detail = `Through ${relayUrl}${hostedAddress && `, whose tunnel must lead to ${hostedAddress}`}`;
    return <Entry icon={<CircleCheck aria-hidden className={styles.good} />} title="Up" detail={detail} />;
  }
  if (state === "LINK_STATE_DOWN") {
    const icon = <CircleAlert aria-hidden className={styles.bad} />;
    return <Entry icon={icon} title="Down, and trying again" detail={<Sentence>{problem}</Sentence>} />;
  }
  return (
    <li className={styles.ways}>
      <strong>Off</strong>
      <p>
        A phone reaches this computer through a relay, with no port open here. If you run <code>homebase relay serve</code> on a
        server, join it:
      </p>
      <CommandLine>homebase link https://relay.example.com</CommandLine>
      <p>With no server, keep the relay on this computer, behind a tunnel such as Tailscale Serve:</p>
      <CommandLine>homebase pair --via https://laptop.example.ts.net</CommandLine>
    </li>
  );
}

function Revoke({ device, onClose }: { device: Device; onClose(): void }) {
  const revoke = useAction(async () => {
    await transport.call("device.revoke", { deviceId: device.id });
    usePairings.setState(({ news }) => ({ news: news.filter(({ id }) => id !== device.id) }));
    onClose();
  });
  return (
    <Confirm title={`Revoke ${device.name}?`} action={revoke} yes="Revoke" onClose={onClose}>
      <p>It is disconnected at once, and needs a new link to pair again.</p>
    </Confirm>
  );
}
