import { Menu as AriaMenu, MenuItem as AriaMenuItem, MenuButton, MenuProvider } from "@ariakit/react";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button } from "./Button";
import styles from "./Menu.module.css";

interface Props {
  label: string;
  /** For a menu that takes the place of a button which has just been pressed. */
  openOnMount?: boolean;
  children: ReactNode;
}

export function Menu({ label, openOnMount, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  // Unlike `defaultOpen`, a press also moves the focus into the menu, and back to the button afterwards.
  useEffect(() => {
    if (!openOnMount) return;
    button.current?.focus();
    button.current?.click();
  }, [openOnMount]);
  return (
    <MenuProvider placement="bottom-end">
      <MenuButton ref={button} render={<Button icon={Ellipsis} label={label} />} />
      <AriaMenu gutter={4} unmountOnHide className={styles.menu}>
        {children}
      </AriaMenu>
    </MenuProvider>
  );
}

export function MenuItem({ icon: Icon, onSelect, children }: { icon: LucideIcon; onSelect(): void; children: ReactNode }) {
  return (
    <AriaMenuItem className={styles.item} onClick={onSelect}>
      <Icon aria-hidden />
      {children}
    </AriaMenuItem>
  );
}
