import { allPages, transport } from "../api/client";
import type { LimitReading } from "../api/generated";
import { descriptorOf } from "../sessions/options";

export interface Point {
  time: number;
  percent: number;
}

/** One window of one profile's plan. */
export interface Series {
  name: string;
  latest: LimitReading;
  points: Point[];
}

export async function readSeries(since: number): Promise<Series[]> {
  const { readings: latest } = await transport.call("usage.list", { latest: true, pageSize: 5000 });
  const params = { since: new Date(since).toISOString(), pageSize: 5000 };
  const pages = await allPages((pageToken) => transport.call("usage.list", { ...params, pageToken }));
  const history = pages.flatMap((page) => page.readings);

  const byName = Map.groupBy(history, nameOf);
  return latest
    .map((reading) => ({ name: nameOf(reading), latest: reading, points: pointsOf(byName.get(nameOf(reading)) ?? []) }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function hasReset({ resetsAt }: LimitReading, by = Date.now()): boolean {
  return !!resetsAt && Date.parse(resetsAt) <= by;
}

/** A share holds until the next reading, or falls to nothing when its window resets. */
export function pointsOf(readings: LimitReading[]): Point[] {
  const timeOf = (timestamp?: string | null) => (timestamp ? Date.parse(timestamp) : Date.now());
  return readings.flatMap((reading, i) => {
    const point = { time: timeOf(reading.readAt), percent: reading.usedPercent };
    const reset = { time: Math.max(point.time, timeOf(reading.resetsAt)), percent: 0 };
    return hasReset(reading, timeOf(readings[i + 1]?.readAt)) ? [point, reset] : [point];
  });
}

export function nameOf({ agent, profile, window, windowMinutes }: LimitReading): string {
  // Only what the agent's title and the window's length do not say is kept of the window's name.
  const { title, windowAffixes } = descriptorOf(agent);
  const rest = windowMinutes ? window.replace(new RegExp(windowAffixes, "g"), "") : window;
  return [title, profile, rest.replaceAll("_", " "), windowMinutes && length(windowMinutes)].filter(Boolean).join(" · ");
}

function length(minutes: number): string {
  const [amount, unit] =
    minutes % 1440 === 0 ? [minutes / 1440, "day"] : minutes % 60 === 0 ? [minutes / 60, "hour"] : [minutes, "minute"];
  return `${amount}-${unit} limit`;
}
