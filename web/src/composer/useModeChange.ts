import { useState } from "react";
import { refresh, transport, useAction } from "../api/client";
import type { PermissionMode } from "../api/generated";
import { hasReason } from "../api/transport";

export interface Warning {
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
