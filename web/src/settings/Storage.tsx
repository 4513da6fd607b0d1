import { useState } from "react";
import { refresh, transport, useAction, useCall } from "../api/client";
import { Cards, Section } from "../app/Page";
import { byteSize } from "../text/format";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Field, Select } from "../ui/Field";
import { Loaded, Note } from "../ui/State";
import { Entry } from "./Entry";

export function Storage() {
  const [pruning, setPruning] = useState(false);
  return (
    <Section title="Storage">
      <Loaded query={useCall("storage.get", {})}>
        {({ usedBytes, outputCount, freeBytes, maxOutputBytes, minFreeBytes }) => (
          <>
            {freeBytes < minFreeBytes && (
              <Note tone="warning">No output is stored while less than {byteSize(minFreeBytes)} of the disk is free.</Note>
            )}
            <Cards>
              <Entry
                title={spaceUsed(usedBytes, outputCount)}
                detail={`${byteSize(freeBytes)} free on the disk. Up to ${byteSize(maxOutputBytes)} of each command is kept.`}
              >
                <Button disabled={!outputCount} onClick={() => setPruning(true)}>
                  Prune…
                </Button>
              </Entry>
            </Cards>
          </>
        )}
      </Loaded>
      {pruning && <Prune onClose={() => setPruning(false)} />}
    </Section>
  );
}

function spaceUsed(bytes: number, outputs: number): string {
  if (!outputs) return "No output is stored";
  return `${byteSize(bytes)} in ${outputs.toLocaleString()} ${outputs === 1 ? "output" : "outputs"}`;
}

const ages = [
  { value: "30", label: "Output older than a month" },
  { value: "7", label: "Output older than a week" },
  { value: "1", label: "Output older than a day" },
  { value: "0", label: "All finished output" },
];

function Prune({ onClose }: { onClose(): void }) {
  const [days, setDays] = useState("30");
  const prune = useAction(async () => {
    const before = new Date();
    before.setDate(before.getDate() - Number(days));
    await transport.call("storage.prune", { before: before.toISOString() });
    await refresh("storage.get");
    onClose();
  });
  return (
    <Confirm title="Prune output" action={prune} yes="Delete output" onClose={onClose}>
      <Field label="Delete" hint="Conversations and their commands stay. This cannot be undone.">
        {(id) => <Select id={id} value={days} options={ages} onChange={setDays} />}
      </Field>
    </Confirm>
  );
}
