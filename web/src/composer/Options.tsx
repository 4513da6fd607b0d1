import { SlidersHorizontal, Zap } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { refresh, transport, useAction } from "../api/client";
import type { ContextUse, Session } from "../api/generated";
import type { Params } from "../api/transport";
import { describeMode, effortOptions, modelOptions, modeOptions, useAgent } from "../sessions/options";
import { Button } from "../ui/Button";
import { Select } from "../ui/Field";
import { Failure } from "../ui/State";
import { changeDraft } from "./drafts";
import styles from "./Options.module.css";
import { useModeChange } from "./useModeChange";

const ModeWarning = lazy(() => import("./ModeWarning"));

/** How the agent works. Where there is little room, they fold behind one button. */
export function Options({ session, fast }: { session: Session; fast: boolean }) {
  const { id, model, reasoningEffort } = session;
  const [open, setOpen] = useState(false);
  const status = useAgent(session.agent, session.profile);
  const update = useAction(async (change: Params<"session.update">) => {
    await transport.call("session.update", { appSessionId: id, ...change });
    await refresh("session.get");
  });
  const { change: changeMode, warning, dismiss } = useModeChange(id);
  const mode = describeMode(session.permissionMode);
  const efforts = effortOptions(status, model, reasoningEffort);

  const chooseModel = (chosen: string) => {
    const keepsEffort = effortOptions(status, chosen, "").some(({ value }) => value === reasoningEffort);
    update.mutate({ model: chosen, reasoningEffort: keepsEffort ? reasoningEffort : "" });
  };

  return (
    <>
      <button
        type="button"
        className={styles.fold}
        aria-label={`Options: ${mode?.label}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {fast ? <Zap aria-hidden className={styles.fast} /> : <SlidersHorizontal aria-hidden />}
        <span>{mode?.label}</span>
      </button>
      <div className={styles.options} data-open={open || undefined}>
        <Select
          quiet
          aria-label="Permissions"
          title={mode?.hint}
          value={session.permissionMode}
          options={modeOptions(session.agent)}
          onChange={changeMode.mutate}
        />
        <Select quiet aria-label="Model" value={model} options={modelOptions(status, model)} onChange={chooseModel} />
        {efforts.length > 1 && (
          <Select
            quiet
            aria-label="Effort"
            value={reasoningEffort}
            options={efforts}
            onChange={(chosen) => update.mutate({ reasoningEffort: chosen })}
          />
        )}
        {session.capabilities.includes("CAPABILITY_SPEED_MODE") && (
          <Button kind="quiet" icon={Zap} aria-pressed={fast} onClick={() => changeDraft(id, () => ({ fast: !fast }))}>
            Fast
          </Button>
        )}
        {session.context && <Context use={session.context} />}
      </div>
      {session.modeNotice && (
        <p role="status" className={styles.notice}>
          {session.modeNotice}
        </p>
      )}
      <Suspense>{warning && <ModeWarning session={session} warning={warning} onClose={dismiss} />}</Suspense>
      {changeMode.error && (
        <div className={styles.failure}>
          <Failure error={changeMode.error} onRetry={() => changeMode.mutate(changeMode.variables)} />
        </div>
      )}
      {update.error && (
        <div className={styles.failure}>
          <Failure error={update.error} onRetry={() => update.mutate(update.variables)} />
        </div>
      )}
    </>
  );
}

function Context({ use: { tokenCount, windowTokenCount } }: { use: ContextUse }) {
  const tokens = `${tokenCount.toLocaleString()} tokens`;
  return (
    <span className={styles.context} title={tokens}>
      {windowTokenCount ? `${Math.ceil((100 * tokenCount) / windowTokenCount)}% of context` : tokens}
    </span>
  );
}
