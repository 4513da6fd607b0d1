import { ChevronsDown, ChevronsUp, FileX } from "lucide-react";
import { useRef, useState } from "react";
import { hasReason } from "../api/transport";
import { byteSize } from "../text/format";
import { Button } from "../ui/Button";
import { Empty, Failure } from "../ui/State";
import type { Mark } from "./marks";
import styles from "./Output.module.css";
import { OutputSearch } from "./OutputSearch";
import { end, Scroller } from "./Scroller";
import type { Source } from "./source";

interface Props {
  source: Source;
  wrap: boolean;
  patch: boolean;
  running: boolean;
  searching: boolean;
  onSearchClosed(): void;
}

const sliderSteps = 1000;

/** An output of any size, with the ways to move through it. */
export function Viewer({ source, wrap, patch, running, searching, onSearchClosed }: Props) {
  const scroller = useRef<Scroller>(null);
  const [place, setPlace] = useState(end);
  const [mark, setMark] = useState<Mark>();
  const [failure, setFailure] = useState<{ error: Error; generation: number }>();
  // A damaged output is replaced when its command ends.
  const error = failure?.generation === source.generation ? failure.error : undefined;

  if (hasReason(error, "OUTPUT_PRUNED", "OUTPUT_NOT_FOUND")) {
    return (
      <Empty icon={FileX} title="No longer available">
        <p>{error?.message}</p>
      </Empty>
    );
  }
  if (error) {
    return (
      <div className={styles.notes}>
        <Failure error={error} onRetry={() => setFailure(undefined)} />
      </div>
    );
  }

  const goTo = (place: number) => scroller.current?.goTo(place);
  const fail = (error: Error) => {
    setFailure({ error, generation: source.generation });
    setPlace(end);
  };
  const showMatch = (match?: Mark) => {
    setMark(match);
    if (match) goTo(match.offset);
  };
  const where = place === end ? (running ? "Following" : "End") : byteSize(Math.round(place));
  return (
    <>
      {searching && <OutputSearch source={source} onMatch={showMatch} onClose={onSearchClosed} />}
      <Scroller
        ref={scroller}
        source={source}
        wrap={wrap}
        patch={patch}
        mark={searching ? mark : undefined}
        onMove={setPlace}
        onError={fail}
      />
      <div className={styles.position}>
        <Button icon={ChevronsUp} label="Go to the start" onClick={() => goTo(0)} />
        <input
          type="range"
          aria-label="Position"
          aria-valuetext={where}
          max={sliderSteps}
          value={Math.round(Math.min(1, place / source.size) * sliderSteps)}
          onChange={({ target: { valueAsNumber: step } }) =>
            goTo(step === sliderSteps ? end : (step / sliderSteps) * source.size)
          }
        />
        <span>{where}</span>
        <Button icon={ChevronsDown} label={running ? "Follow the end" : "Go to the end"} onClick={() => goTo(end)} />
      </div>
    </>
  );
}
