import { fullTime } from "../text/format";
import styles from "./Chart.module.css";
import type { Series } from "./readings";

const colours = ["var(--accent)", "var(--warning)", "var(--text)", "var(--danger)"];
const dashes = ["none", "6 4", "1 4"];

/** Lines differ in both colour and dashes. */
function lineStyle(index: number) {
  return { stroke: colours[index % colours.length], strokeDasharray: dashes[index % dashes.length] };
}

export function Swatch({ index }: { index: number }) {
  return (
    <svg aria-hidden className={styles.swatch} viewBox="0 0 24 4">
      <path d="M1 2H23" style={lineStyle(index)} />
    </svg>
  );
}

/** Shares over time, from the first reading until `now`. */
export function Chart({ series, now }: { series: Series[]; now: number }) {
  const first = Math.min(now - 1, ...series.map(({ points }) => points[0]?.time ?? now));
  const x = (time: number) => (Math.min(1, (time - first) / (now - first)) * 100).toFixed(2);
  const y = (percent: number) => 100 - Math.min(percent, 100);
  return (
    <div className={styles.chart}>
      <div className={styles.shares}>
        <span>100%</span>
        <span>50%</span>
        <span>0%</span>
      </div>
      <svg role="img" aria-label="Share of each limit used over time" viewBox="0 0 100 100" preserveAspectRatio="none">
        <path d="M0 0H100M0 50H100M0 100H100" className={styles.grid} />
        {series.map(({ name, points: [start, ...rest] }, index) => {
          if (!start) return null;
          const steps = rest.map(({ time, percent }) => `H${x(time)}V${y(percent)}`).join("");
          return (
            <path key={name} d={`M${x(start.time)} ${y(start.percent)}${steps}H100`} style={lineStyle(index)}>
              <title>{name}</title>
            </path>
          );
        })}
      </svg>
      <div className={styles.times}>
        <span>{fullTime(new Date(first).toISOString())}</span>
        <span>Now</span>
      </div>
    </div>
  );
}
