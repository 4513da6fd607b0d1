import { FolderPlus, Laptop, RefreshCw, Settings } from "lucide-react";
import { useState } from "react";
import { useCall } from "../api/client";
import { computer } from "../api/computer";
import { Cards, Page, Section } from "../app/Page";
import { newSessionHref } from "../app/place";
import { AgentCard } from "../sessions/AgentCard";
import { useAgents } from "../sessions/options";
import { baseName } from "../text/format";
import { Button, LinkButton } from "../ui/Button";
import { usePhone } from "../ui/media";
import { Loaded } from "../ui/State";
import { FolderPicker } from "./FolderPicker";
import { Importable } from "./Importable";
import { LocateButton } from "./ProjectNote";
import styles from "./Start.module.css";

/** The first screen: what is ready, and where to begin. */
export default function Home() {
  const agents = useAgents();
  const projects = useCall("project.list", {});
  const [picking, setPicking] = useState(false);
  const [added, setAdded] = useState<{ directory: string; subfolder: string }>();
  const empty = projects.data?.projects.length === 0;
  // Listing conversations starts an agent, so only one project's are offered here.
  const offered = added?.directory ?? projects.data?.projects[0]?.worktrees[0]?.directory;
  // On a phone, this screen stands in for the list and its buttons.
  const actions = usePhone() && (
    <>
      {computer && <LinkButton icon={Laptop} label="Computers" href="/computers" />}
      <LinkButton icon={Settings} label="Settings" href="/settings" />
    </>
  );
  return (
    <Page title="Home" actions={actions}>
      <div className={styles.welcome}>
        <h2>{empty ? "Welcome to Homebase" : "What is next?"}</h2>
        <p>Your agents run on {computer?.name ?? "this computer"}, and keep working when you close this page.</p>
      </div>
      <Section
        title="Agents"
        actions={
          <Button kind="quiet" icon={RefreshCw} disabled={agents.isFetching} onClick={() => void agents.refetch()}>
            Check again
          </Button>
        }
      >
        <Loaded query={agents}>
          {({ agents }) => (
            <Cards>
              {agents.map((status) => (
                <li key={status.agent + status.profile}>
                  <AgentCard status={status} />
                </li>
              ))}
            </Cards>
          )}
        </Loaded>
      </Section>
      <Section
        title="Projects"
        actions={
          <Button kind={empty ? "primary" : "quiet"} icon={FolderPlus} onClick={() => setPicking(true)}>
            Add a project
          </Button>
        }
      >
        <Loaded query={projects}>
          {({ projects }) => (
            <Cards>
              {projects.map((project) => (
                <li key={project.id} className={styles.line}>
                  <div>
                    <strong>{baseName(project.directory)}</strong>
                    <p>{project.missing ? `Missing from ${project.directory}` : project.directory}</p>
                  </div>
                  {project.missing ? (
                    <LocateButton project={project} />
                  ) : (
                    <LinkButton href={newSessionHref(project.directory)}>Start a session</LinkButton>
                  )}
                </li>
              ))}
              {empty && <li>A project is a Git repository, or any folder, for agents to work in.</li>}
            </Cards>
          )}
        </Loaded>
      </Section>
      {offered && <Importable directory={offered} subfolder={added?.subfolder ?? ""} />}
      {picking && (
        <FolderPicker onAdded={(directory, subfolder) => setAdded({ directory, subfolder })} onClose={() => setPicking(false)} />
      )}
    </Page>
  );
}
