import { useMedia } from "./media";
import { storedForAll } from "./stored";

export type Theme = "system" | "light" | "dark";

export const useTheme = storedForAll<{ theme: Theme }>("theme", { theme: "system" });

export function applyTheme(): void {
  const apply = () => document.documentElement.setAttribute("data-theme", useTheme.getState().theme);
  apply();
  useTheme.subscribe(apply);
}

export function useDark(): boolean {
  const { theme } = useTheme();
  const systemDark = useMedia("(prefers-color-scheme: dark)");
  return theme === "system" ? systemDark : theme === "dark";
}
