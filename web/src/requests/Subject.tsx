import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import type { Command, Elicitation, FileChange, Request } from "../api/generated";
import { Diff } from "../text/Diff";
import { Markdown } from "../text/Markdown";
import { Button } from "../ui/Button";
import styles from "./Subject.module.css";
import { fileSummary, parsed } from "./summary";

/** What shows as nothing, passes for a space, or changes the order in which text reads. */
const unseen = /(?![ \t\n])([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** Shows all that a request is about, but for its questions. The reason comes last, so that it pushes nothing out of sight. */
export function Subject({ request, directory }: { request: Request; directory: string }) {
  const { reason, command, fileChange, toolCall, plan, questionnaire } = request;
  // Its reason says the same.
  if (questionnaire?.elicitation) return <ServerMessage asked={questionnaire.elicitation} />;
  return (
    <>
      {command && <CommandText command={command} directory={directory} />}
      {fileChange && <FileDiffs change={fileChange} directory={directory} />}
      {toolCall && <Json text={toolCall.input} />}
      {plan && <Markdown text={plan.text} directory={directory} />}
      {reason && <p className={styles.caption}>{reason}</p>}
    </>
  );
}

function ServerMessage({ asked: { message, url, host } }: { asked: Elicitation }) {
  return (
    <>
      <p className={styles.message}>{message}</p>
      {url && (
        <>
          <p>
            A page of{" "}
            <strong>
              <Exact>{host}</Exact>
            </strong>
          </p>
          <Verbatim>
            <Exact>{url}</Exact>
          </Verbatim>
        </>
      )}
      {/* A browser may look up or load an anchor's address before it is pressed. */}
      {/^https?:/i.test(url) && (
        <Button icon={ExternalLink} onClick={() => open(url, "_blank", "noreferrer")}>
          Open the page
        </Button>
      )}
    </>
  );
}

export function CommandText({ command, directory }: { command: Command; directory: string }) {
  return (
    <>
      <Verbatim>
        <Exact>{command.commandLine}</Exact>
      </Verbatim>
      {command.directory && command.directory !== directory && (
        <p className={styles.caption}>
          In <Exact>{command.directory}</Exact>
        </p>
      )}
    </>
  );
}

export function FileDiffs({ change, directory }: { change: FileChange; directory: string }) {
  return change.files.map((file) => (
    <div key={file.path} className={styles.file}>
      <p className={styles.name}>
        <Exact>{fileSummary(file, directory)}</Exact>
      </p>
      <Diff file={file} />
      {file.truncated && <p className={styles.name}>This is only the start.</p>}
    </div>
  ));
}

export function Json({ text }: { text: string }) {
  // Parsing would round a long number.
  const value = /\d{16}/.test(text) ? undefined : parsed(text);
  return (
    <Verbatim>
      <Exact>{value === undefined ? text : JSON.stringify(value, null, 2)}</Exact>
    </Verbatim>
  );
}

export function Rules({ rules, children }: { rules: string[]; children: string }) {
  if (!rules.length) return null;
  return (
    <div className={styles.rules}>
      <p className={styles.caption}>{children}</p>
      <ul>
        {rules.map((rule) => (
          <li key={rule}>
            <Exact>{rule}</Exact>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Verbatim({ children }: { children: ReactNode }) {
  return <pre className={styles.verbatim}>{children}</pre>;
}

/** Shows every character of a text, in the order in which a program reads them. */
export function Exact({ children }: { children: string }) {
  return (
    <code className={styles.exact}>
      {children.split(unseen).map((part, i) =>
        // biome-ignore lint/suspicious/noArrayIndexKey: The parts never move.
        i % 2 ? <mark key={i}>U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}</mark> : part,
      )}
    </code>
  );
}
