import { Archive, ArchiveRestore, Download, Pencil, SquareTerminal, TextSearch, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { allPages, refresh, transport, useAction } from "../api/client";
import { atComputer } from "../api/computer";
import type { Session } from "../api/generated";
import { usePlace } from "../app/place";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { CommandLine } from "../ui/Copy";
import { Actions, Dialog } from "../ui/Dialog";
import { Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Failure } from "../ui/State";
import { saveInMemoryFile } from "../ui/save";
import { agentName } from "./options";

const dialogs = { rename: Rename, terminal: Terminal, delete: Delete };

export default function SessionMenu({ session }: { session: Session }) {
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const [, navigate] = useLocation();
  const { to } = usePlace();
  const action = useAction((work: () => Promise<unknown>) => work());
  const archive = async () => {
    await transport.call("session.update", { appSessionId: session.id, archived: !session.archived });
    await refresh("session.list");
  };
  const OpenDialog = open && dialogs[open];
  return (
    <>
      <Menu label="Session actions" openOnMount>
        <MenuItem icon={Pencil} onSelect={() => setOpen("rename")}>
          Rename
        </MenuItem>
        <MenuItem icon={TextSearch} onSelect={() => navigate(to({ pane: { pane: "commands" } }))}>
          Search command output
        </MenuItem>
        <MenuItem icon={SquareTerminal} onSelect={() => setOpen("terminal")}>
          Continue in a terminal
        </MenuItem>
        <MenuItem icon={Download} onSelect={() => action.mutate(() => saveAsMarkdown(session))}>
          Export as Markdown
        </MenuItem>
        <MenuItem icon={session.archived ? ArchiveRestore : Archive} onSelect={() => action.mutate(archive)}>
          {session.archived ? "Unarchive" : "Archive"}
        </MenuItem>
        <MenuItem icon={Trash2} onSelect={() => setOpen("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {OpenDialog && <OpenDialog session={session} onClose={() => setOpen(undefined)} />}
      {action.error && (
        <Dialog title="That did not work" onClose={action.reset}>
          <Failure error={action.error} />
        </Dialog>
      )}
    </>
  );
}

async function saveAsMarkdown(session: Session): Promise<void> {
  const pages = await allPages((pageToken) => transport.call("session.export", { appSessionId: session.id, pageToken }));
  const parts = pages.map((page) => page.markdown);
  saveInMemoryFile(new File(parts, `${session.title.slice(0, 60) || "Session"}.md`, { type: "text/markdown" }));
}

interface DialogProps {
  session: Session;
  onClose(): void;
}

function Rename({ session, onClose }: DialogProps) {
  const [title, setTitle] = useState(session.title);
  const rename = useAction(() => transport.call("session.update", { appSessionId: session.id, title }).then(onClose));
  return (
    <Dialog title="Rename session" onClose={onClose}>
      <Form action={rename}>
        <Input aria-label="Title" value={title} onChange={(event) => setTitle(event.target.value)} required />
        <Actions>
          <Button type="submit" kind="primary">
            Rename
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

function Terminal({ session, onClose }: DialogProps) {
  return (
    <Dialog title="Continue in a terminal" onClose={onClose}>
      <p>
        This opens the conversation in {agentName(session.agent)} itself{atComputer()}. What happens there appears here
        afterwards.
      </p>
      <CommandLine>{`homebase resume ${session.id.slice(0, 8)}`}</CommandLine>
    </Dialog>
  );
}

function Delete({ session, onClose }: DialogProps) {
  const [, navigate] = useLocation();
  const remove = useAction(async () => {
    await transport.call("session.delete", { appSessionId: session.id });
    navigate("/", { replace: true });
    await refresh("session.get", "session.list");
  });
  return (
    <Confirm title="Delete this session?" action={remove} yes="Delete" no="Keep it" onClose={onClose}>
      <p>Its agent stops, and its messages and command output are gone for good. Your files stay as they are.</p>
    </Confirm>
  );
}
