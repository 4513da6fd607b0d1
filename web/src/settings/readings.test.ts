import { expect, test } from "vitest";
import { agents, type LimitReading } from "../api/generated";
import { nameOf, pointsOf } from "./readings";

// The clock stands at 12:00.
const at = (hour: number) => new Date(Date.UTC(2030, 0, 1, hour)).toISOString();
const reading = (hour: number, usedPercent: number, resetHour?: number) =>
  ({ readAt: at(hour), usedPercent, resetsAt: resetHour ? at(resetHour) : null }) as LimitReading;

test.each([
  { name: "holds until the next reading", readings: [reading(8, 10, 13), reading(9, 30, 13)], points: "8h 10%, 9h 30%" },
  { name: "falls at a reset between two", readings: [reading(6, 90, 7), reading(9, 5, 14)], points: "6h 90%, 7h 0%, 9h 5%" },
  { name: "falls at a reset since the last", readings: [reading(6, 90, 11)], points: "6h 90%, 11h 0%" },
  { name: "never goes back in time", readings: [reading(6, 90, 5)], points: "6h 90%, 6h 0%" },
  { name: "holds without a reset time", readings: [reading(6, 90)], points: "6h 90%" },
])("a limit's share $name", ({ readings, points }) => {
  const drawn = pointsOf(readings).map(({ time, percent }) => `${new Date(time).getUTCHours()}h ${percent}%`);
  expect(drawn.join(", ")).toBe(points);
});

test.each([
  { window: "primary_pool", windowMinutes: 0, profile: "", rest: "primary pool" },
  { window: "", windowMinutes: 300, profile: "work", rest: "work · 5-hour limit" },
  { window: "large_models", windowMinutes: 10_080, profile: "", rest: "large models · 7-day limit" },
  { window: "", windowMinutes: 90, profile: "", rest: "90-minute limit" },
])("a window is named after its agent, and then $rest", ({ rest, ...fields }) => {
  for (const { id, title } of agents) expect(nameOf({ ...reading(6, 0), agent: id, ...fields })).toBe(`${title} · ${rest}`);
});
