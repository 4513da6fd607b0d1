import { CircleAlert, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { atComputer } from "../api/computer";
import type { AgentStatus } from "../api/generated";
import { CommandLine } from "../ui/Copy";
import { Sentence } from "../ui/State";
import styles from "./AgentCard.module.css";
import { agentName, descriptorOf } from "./options";

/** Says whether an agent can be used under a profile, and if not, how to fix that. */
export function AgentCard({ status, actions, children }: { status: AgentStatus; actions?: ReactNode; children?: ReactNode }) {
  const { state, remedy } = diagnose(status);
  return (
    <div className={styles.card}>
      {status.problem ? <CircleAlert aria-hidden className={styles.bad} /> : <CircleCheck aria-hidden className={styles.good} />}
      <div className={styles.words}>
        <strong>
          {agentName(status.agent)}
          {status.profile && ` · ${status.profile}`}
        </strong>
        <p>
          <Sentence>{state}</Sentence>
        </p>
        {status.payer && <p>Billed to {status.payer}</p>}
      </div>
      {actions}
      {children && <div className={styles.remedy}>{children}</div>}
      {remedy && (
        <div className={styles.remedy}>
          <CommandLine>{remedy}</CommandLine>
        </div>
      )}
    </div>
  );
}

function diagnose({ agent, profile, program, problem, problemReason, version }: AgentStatus): { state: string; remedy?: string } {
  if (!problem) return { state: `Signed in · version ${version}` };
  if (!program) {
    // The problem names the command, unless a variable points at the wrong program.
    const install = /`([^`]+)`/.exec(problem)?.[1];
    return install ? { state: `Not installed. Run this in a terminal${atComputer()}:`, remedy: install } : { state: problem };
  }
  if (problemReason !== "AGENT_SIGNED_OUT") return { state: problem };
  return {
    state: `Not signed in. Run this in a terminal${atComputer()}:`,
    remedy: `homebase login --agent ${descriptorOf(agent).name}${profile && ` --profile ${profile}`}`,
  };
}
