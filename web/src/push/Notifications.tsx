import { useEffect } from "react";
import { useAction } from "../api/client";
import { computer } from "../api/computer";
import { Cards, Section } from "../app/Page";
import { Entry } from "../settings/Entry";
import { Button } from "../ui/Button";
import { Failure, Note } from "../ui/State";
import { usePush } from "./store";
import { type Obstacle, obstacle, resubscribe, sendTest, turnOff, turnOn } from "./subscription";

const obstacles: Record<Obstacle, string> = {
  notInstalled:
    "On an iPhone or iPad, only an installed app gets notifications. Choose Share, then Add to Home Screen, and pair from there.",
  unsupported: "This browser cannot get notifications. A private window never can.",
  denied: "Notifications are blocked for this site. Allow them in the browser's settings, and reload the page.",
};

export function Notifications() {
  const wanted = usePush((state) => state.wanted);
  const { mutate: start, isPending, isSuccess, variables: last, error } = useAction((step: () => Promise<void>) => step());
  useEffect(() => start(resubscribe), [start]);
  const blocked = obstacle();
  if (blocked) {
    return (
      <Section title="Notifications">
        <Note tone={blocked === "denied" ? "warning" : "info"}>{obstacles[blocked]}</Note>
      </Section>
    );
  }
  const on = wanted && Notification.permission === "granted";
  return (
    <Section title="Notifications">
      <Cards>
        <Entry
          title={`${on ? "On" : "Off"} for this ${computer ? "device" : "browser"}`}
          detail="When a session needs you or ends, and nobody is looking at it."
        >
          {on && (
            <Button disabled={isPending} onClick={() => start(sendTest)}>
              Test
            </Button>
          )}
          <Button disabled={isPending} onClick={() => start(on ? turnOff : turnOn)}>
            {on ? "Turn off" : "Turn on"}
          </Button>
        </Entry>
      </Cards>
      <Failure error={error} />
      {isSuccess && last === sendTest && (
        <Note tone="info">The push service took the test. If nothing shows, look at the system's notification settings.</Note>
      )}
    </Section>
  );
}
