import { useState } from "react";
import { refresh, transport, useAction } from "../api/client";
import type { PermissionMode, Session } from "../api/generated";
import { hasReason } from "../api/transport";
import { describeMode } from "../sessions/options";
import { Confirm } from "../ui/Confirm";

interface Warning {
  permissionMode: PermissionMode;
  text: string;
}

/** Changes a session's mode. If that would end the agent's work, it gives a warning to confirm instead. */
export function useModeChange(appSessionId: string) {
  const [warning, setWarning] = useState<Warning>();
  const change = useAction(async (permissionMode: PermissionMode) => {
    try {
      await transport.call("session.update", { appSessionId, permissionMode, keepWork: true });
    } catch (error) {
      if (!(error instanceof Error && hasReason(error, "WOULD_END_WORK"))) throw error;
      setWarning({ permissionMode, text: error.message });
    }
    await refresh("session.get");
  });
  return { change, warning, dismiss: () => setWarning(undefined) };
}

export function ModeWarning({ session, warning, onClose }: { session: Session; warning: Warning; onClose(): void }) {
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
