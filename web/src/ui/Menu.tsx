import { Menu as AriaMenu, MenuItem as AriaMenuItem, MenuButton, MenuProvider } from "@ariakit/react";
import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./Menu.module.css";

export function Menu({ label, children }: { label: string; children: ReactNode }) {
  return (
    <MenuProvider placement="bottom-end">
      <MenuButton render={<Button icon={Ellipsis} label={label} />} />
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
