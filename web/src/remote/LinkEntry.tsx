import { ScanLine } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useAction } from "../api/client";
import { ErrorBoundary } from "../app/ErrorBoundary";
import { Button } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Loading } from "../ui/State";
import { parseLink } from "./invitation";
import { setPendingLink } from "./pendingLink";

const Scanner = lazy(() => import("./Scanner"));

/** Takes a pairing link from the camera or the clipboard, since an installed app cannot be opened with one. */
export function LinkEntry() {
  const [scanning, setScanning] = useState(false);
  const [text, setText] = useState("");
  const take = useAction(async (link: string) => {
    parseLink(link);
    setPendingLink(link);
  });
  return (
    <Form action={{ ...take, mutate: () => take.mutate(text) }}>
      {scanning && (
        <ErrorBoundary>
          <Suspense fallback={<Loading />}>
            <Scanner onCode={(code) => code !== take.variables && take.mutate(code)} />
          </Suspense>
        </ErrorBoundary>
      )}
      <Button kind={scanning || text ? "normal" : "primary"} icon={ScanLine} onClick={() => setScanning(!scanning)}>
        {scanning ? "Stop scanning" : "Scan the code"}
      </Button>
      <Field label="Or paste the link">
        {(id) => (
          <Input
            id={id}
            required
            inputMode="url"
            spellCheck={false}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        )}
      </Field>
      {text && (
        <Button type="submit" kind="primary">
          Continue
        </Button>
      )}
    </Form>
  );
}
