const quoted = /^["'`“‘]+|["'`”’]+$/g;
const fullPath = /^(\/|~(\/|$)|\$\{?HOME\b|file:\/\/)/;

/**
 * Turns what people type, or paste from a terminal or a file manager, into a path that starts with / or ~/. `shown` is what
 * the field held before that, and a full path that is added to it replaces it.
 */
export function typedFolder(text: string, shown: string): string {
  const added = text.startsWith(shown) ? unquote(text.slice(shown.length)) : undefined;
  const path = added === undefined ? unquote(text) : fullPath.test(added) ? added : shown + added;
  if (path.startsWith("file://") && URL.canParse(path)) return decodePath(new URL(path).pathname);
  if (path.startsWith("/")) return path;
  return `~/${path.replace(/^(~|\$HOME|\$\{HOME\}|\.)(\/|$)/, "")}`;
}

/** Undoes a shell's quotes and backslashes. */
function unquote(text: string): string {
  const bare = text.trim().replace(/^cd\s+(?=["'/~$.])/, "");
  const inner = bare.search(quoted) === 0 ? bare.replace(quoted, "") : bare;
  return inner.replace(/\\([ !"#$&'()*,;<>?[\]{}~]|$)/g, "$1");
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // The percent sign is then part of a name.
  }
}
