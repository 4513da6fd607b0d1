import { CloudOff, Unlink } from "lucide-react";
import { Button } from "../ui/Button";
import { ComputerList, pairAnother } from "./ComputerList";
import type { Paired } from "./computers";
import { Screen } from "./Screen";
import { Trouble } from "./Trouble";
import { useTrouble } from "./transport";

export function Reason({ computer: { name, address } }: { computer: Paired }) {
  return <Trouble name={name} address={address} error={useTrouble().error} />;
}

export function Unreached({ computer }: { computer: Paired }) {
  const lead = (
    <>
      <Reason computer={computer} /> This page keeps trying.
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
