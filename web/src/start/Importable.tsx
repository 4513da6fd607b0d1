import { useState } from "react";
import { useLocation } from "wouter";
import { refresh, transport, useAction, useCall } from "../api/client";
import type { Conversation } from "../api/generated";
import { Cards, Section } from "../app/Page";
import { sessionHref } from "../app/place";
import { agentName } from "../sessions/options";
import { baseName, shortTime } from "../text/format";
import { Button } from "../ui/Button";
import { Failure } from "../ui/State";
import styles from "./Start.module.css";

const firstPage = 5;

/** Offers the conversations that began in an agent's own terminal, in a folder or above it in its worktree, if there are any. */
export function Importable({ directory, subfolder }: { directory: string; subfolder: string }) {
  const [, navigate] = useLocation();
  const [all, setAll] = useState(false);
  const conversations = useCall("session.listImportable", { projectDirectory: directory, subfolder }).data?.conversations ?? [];
  const pick = useAction(async ({ agent, threadId, profile, subfolder }: Conversation) => {
    const { session } = await transport.call("session.import", {
      projectDirectory: directory,
      subfolder,
      agent,
      threadId,
      profile,
    });
    if (session) navigate(sessionHref(session.id));
    void refresh("session.listImportable");
  });
  if (conversations.length === 0) return null;
  const more = !all && conversations.length > firstPage && (
    <Button kind="quiet" onClick={() => setAll(true)}>
      Show all {conversations.length}
    </Button>
  );
  return (
    <Section title={`From the terminal, in ${baseName(directory)}`} actions={more}>
      <Failure error={pick.error} />
      <Cards>
        {conversations.slice(0, all ? undefined : firstPage).map((conversation) => (
          <li key={conversation.threadId} className={styles.line}>
            <div>
              <strong>{conversation.title || "Untitled"}</strong>
              <p>
                {[agentName(conversation.agent), conversation.profile, conversation.subfolder, shortTime(conversation.updatedAt)]
                  .filter(Boolean)
                  .join(" · ")}
              </p>
            </div>
            <Button disabled={pick.isPending} onClick={() => pick.mutate(conversation)}>
              {pick.isPending && pick.variables === conversation ? "Importing…" : "Import"}
            </Button>
          </li>
        ))}
      </Cards>
    </Section>
  );
}
