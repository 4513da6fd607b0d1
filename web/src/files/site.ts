import { transport } from "../api/client";
import { unescaped } from "../text/format";
import type { FileAt } from "./file";

const colours = { background: "page", surface: "sunken", text: "text", muted: "muted", border: "line", accent: "accent" };

/** The app's tokens as they look now, by the names that a document knows them by. */
function currentTheme(): Record<string, string> {
  const probe = document.body.appendChild(document.createElement("span"));
  const computed = getComputedStyle(probe);
  const theme: Record<string, string> = {
    font: computed.getPropertyValue("--font"),
    "font-mono": computed.getPropertyValue("--mono"),
  };
  for (const [name, token] of Object.entries(colours)) {
    probe.style.color = `var(--${token})`;
    theme[name] = computed.color;
  }
  probe.remove();
  return theme;
}

export interface Site {
  origin: string;
  /** The document's address. An address is a URL without its origin, which changes when the service restarts. */
  start: string;
  /** What comes before a path of the site to make it a file's. */
  root: string;
}

/** Is safe to repeat, and so also brings back a preview that the service has forgotten. */
export async function openSite(previewId: string, file: FileAt, origins: string[]): Promise<Site> {
  const { projectDirectory, allowExternalFile } = file;
  // The service takes an absolute path as permission to go outside the worktree.
  const path = allowExternalFile && !file.path.startsWith("/") ? `${projectDirectory}/${file.path}` : file.path;
  const { url } = await transport.call("preview.openHtml", { previewId, projectDirectory, path, theme: currentTheme() });
  if (origins.length > 0) await transport.call("preview.allowOrigins", { previewId, origins });
  const { origin, pathname } = new URL(url);
  const document = unescaped(pathname.slice(1));
  const root = file.path.endsWith(`/${document}`) ? file.path.slice(0, -document.length) : "";
  return { origin, start: pathname, root };
}
