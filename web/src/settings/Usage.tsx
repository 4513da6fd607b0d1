import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { LimitReading } from "../api/generated";
import { Cards, Section } from "../app/Page";
import { fullTime } from "../text/format";
import { Select } from "../ui/Field";
import { Loaded } from "../ui/State";
import { Chart, Swatch } from "./Chart";
import { Entry } from "./Entry";
import { hasReset, readSeries } from "./readings";
import styles from "./Settings.module.css";

const periods = [
  { value: "1", label: "Last day" },
  { value: "7", label: "Last week" },
  { value: "30", label: "Last month" },
];
const dayMs = 86_400_000;
const refreshMs = 60_000;

export function Usage() {
  const [days, setDays] = useState("7");
  const usage = useQuery({
    queryKey: ["usage.list", days],
    queryFn: () => readSeries(Date.now() - Number(days) * dayMs),
    placeholderData: keepPreviousData,
    refetchInterval: refreshMs,
  });
  const period = !!usage.data?.length && <Select quiet aria-label="Period" value={days} options={periods} onChange={setDays} />;
  return (
    <Section title="Usage" actions={period}>
      <Loaded query={usage}>
        {(series) => (
          <Cards>
            {!series.length && (
              <Entry
                title="No readings yet"
                detail="An agent reports its plan’s limits when it runs here under a subscription."
              />
            )}
            {series.some(({ points }) => points.length) && (
              <li>
                <Chart series={series} now={usage.dataUpdatedAt || Date.now()} />
              </li>
            )}
            {series.map(({ name, latest }, index) => (
              <Entry key={name} icon={<Swatch index={index} />} title={name} detail={resetOf(latest)}>
                <span className={styles.share}>{hasReset(latest) ? 0 : Math.round(latest.usedPercent)}%</span>
              </Entry>
            ))}
          </Cards>
        )}
      </Loaded>
    </Section>
  );
}

function resetOf(reading: LimitReading): string {
  if (!reading.resetsAt) return `Read ${fullTime(reading.readAt)}`;
  return hasReset(reading) ? `Not read since it reset ${fullTime(reading.resetsAt)}` : `Resets ${fullTime(reading.resetsAt)}`;
}
