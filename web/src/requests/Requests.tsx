import { ChevronLeft, ChevronRight } from "lucide-react";
import { Activity, useState } from "react";
import type { Session } from "../api/generated";
import { Button } from "../ui/Button";
import { PendingRequest } from "./PendingRequest";
import styles from "./Requests.module.css";

/** Shows one request at a time: the oldest, unless the user turns to another. One that arrives never takes its place. */
export function Requests({ session }: { session: Session }) {
  const requests = session.pendingRequests;
  const [chosen, setChosen] = useState<string>();
  const shown = Math.max(
    requests.findIndex(({ id }) => id === chosen),
    0,
  );
  const goBy = (step: number) => setChosen(requests.at((shown + step) % requests.length)?.id);
  if (!requests.length) return null;
  return (
    <div className={styles.requests} data-requests>
      {requests.length > 1 && (
        <div className={styles.pager}>
          <Button icon={ChevronLeft} label="Previous request" onClick={() => goBy(-1)} />
          {shown + 1} of {requests.length}
          <Button icon={ChevronRight} label="Next request" onClick={() => goBy(1)} />
        </div>
      )}
      {/* The others stay mounted, to keep answers that are half written. */}
      {requests.map((request, i) => (
        <Activity key={request.id} mode={i === shown ? "visible" : "hidden"}>
          <PendingRequest session={session} request={request} />
        </Activity>
      ))}
    </div>
  );
}
