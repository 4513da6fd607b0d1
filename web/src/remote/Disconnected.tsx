import { CloudOff, Unlink } from "lucide-react";
import { Button } from "../ui/Button";
import { ComputerList, pairAnother } from "./ComputerList";
import { ConnectionError } from "./ConnectionError";
import type { Paired } from "./computers";
import { Screen } from "./Screen";
import { useLastError } from "./transport";

export function DisconnectReason({ computer: { name, address } }: { computer: Paired }) {
  return <ConnectionError name={name} address={address} error={useLastError().error} />;
}

export function NeverConnected({ computer }: { computer: Paired }) {
  const lead = (
    <>
      <DisconnectReason computer={computer} /> This page keeps trying.
    </>
  );
  return (
    <Screen icon={CloudOff} title={`Waiting for ${computer.name}`} lead={lead}>
      <ComputerList />
      <Button onClick={pairAnother}>Pair a computer</Button>
    </Screen>
  );
}

export function Revoked({ computer }: { computer: Paired }) {
  return (
    <Screen
      icon={Unlink}
      title="This device is no longer paired"
      lead={`${computer.name} has revoked it, or has left its relay. Your drafts and unsent messages are kept.`}
    >
      <Button kind="primary" onClick={pairAnother}>
        Pair again
      </Button>
      <ComputerList />
    </Screen>
  );
}
