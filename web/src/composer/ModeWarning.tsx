import { refresh, transport, useAction } from "../api/client";
import type { Session } from "../api/generated";
import { describeMode } from "../sessions/options";
import { Confirm } from "../ui/Confirm";
import type { Warning } from "./useModeChange";

export default function ModeWarning({ session, warning, onClose }: { session: Session; warning: Warning; onClose(): void }) {
  const { permissionMode, text } = warning;
  const change = useAction(async () => {
    await transport.call("session.update", { appSessionId: session.id, permissionMode });
    await refresh("session.get");
    onClose();
  });
  const label = describeMode(permissionMode)?.label;
  return (
    <Confirm title={`Switch to ${label}?`} action={change} yes="Switch" onClose={onClose}>
      <p>{text}</p>
    </Confirm>
  );
}
