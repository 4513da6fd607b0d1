import type { ReactNode } from "react";
import { Button } from "./Button";
import { Actions, Dialog } from "./Dialog";
import { type Action, Form } from "./Form";

interface Props {
  title: string;
  action: Action;
  /** The words on the two buttons. */
  yes: string;
  no?: string;
  onClose(): void;
  children: ReactNode;
}

/** Asks before an action that cannot be undone. */
export function Confirm({ title, action, yes, no = "Cancel", onClose, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form action={action}>
        {children}
        <Actions>
          <Button onClick={onClose}>{no}</Button>
          <Button type="submit" kind="danger" disabled={action.isPending}>
            {yes}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
