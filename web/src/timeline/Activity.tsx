import { CirclePause, Unplug } from "lucide-react";
import { useLink } from "../api/client";
import type { Session } from "../api/generated";
import { Spinner } from "../ui/State";
import { Remark } from "./Remark";

/** Says what the agent is doing, as far as the page can know. */
export function Activity({ session: { state, activeRun } }: { session: Session }) {
  const online = useLink() === "online";
  const words = () => {
    if (!online) return <Remark icon={<Unplug aria-hidden />}>No news while the connection is lost.</Remark>;
    if (state === "SESSION_STATE_WAITING") return <Remark icon={<CirclePause aria-hidden />}>Waiting for you</Remark>;
    return <Remark icon={<Spinner />}>{activeRun?.retrying ? "Retrying…" : "Working…"}</Remark>;
  };
  return <div role="status">{state !== "SESSION_STATE_IDLE" && words()}</div>;
}
