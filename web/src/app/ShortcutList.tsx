import { Dialog } from "../ui/Dialog";
import styles from "./ShortcutList.module.css";

const shortcuts = [
  ["Search", "Ctrl or ⌘ + K"],
  ["New session", "Alt + N"],
  ["Previous or next session", "Alt + ↑ ↓"],
  ["Files", "Alt + F"],
  ["Changes", "Alt + C"],
  ["Write a message", "Alt + M"],
  ["Steer the run", "Ctrl or ⌘ + Enter"],
  ["Allow, always allow, deny", "Alt + Y A X"],
  ["This list", "?"],
];

export default function ShortcutList({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className={styles.list}>
        {shortcuts.map(([does, keys]) => (
          <div key={does}>
            <dt>{does}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
