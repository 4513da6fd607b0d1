import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck } from "lucide-react";
import { transport } from "../api/client";
import type { ServiceStatus } from "../api/generated";
import { Cards, Section } from "../app/Page";
import { Loaded } from "../ui/State";
import styles from "./Settings.module.css";

const refreshMs = 2000;

export function Health() {
  // The interval runs only while this is mounted in a visible tab.
  const status = useQuery({
    queryKey: ["mesh.status"],
    queryFn: ({ signal }) => transport.call("mesh.status", {}, signal),
    refetchInterval: refreshMs,
    gcTime: 0,
  });
  return (
    <Section title="Services">
      <Loaded query={status}>
        {({ services }) => (
          <Cards>
            {services.map((service) => (
              <li key={service.name} className={styles.entry}>
                {service.healthy ? (
                  <CircleCheck aria-hidden className={styles.good} />
                ) : (
                  <CircleAlert aria-hidden className={styles.bad} />
                )}
                <div>{service.name}</div>
                <p>{stateOf(service)}</p>
              </li>
            ))}
          </Cards>
        )}
      </Loaded>
    </Section>
  );
}

function stateOf({ healthy, pid, restarts }: ServiceStatus): string {
  const state = healthy ? "Healthy" : pid ? "Not answering" : "Restarting";
  return restarts ? `${state} · restarted ${restarts === 1 ? "once" : `${restarts} times`}` : state;
}
