// biome-ignore-all lint/suspicious/noControlCharactersInRegex: They are the subject.
// Search and the command line have the same rules in internal/ansi, and all run the table in test/shown.
const colour = /\x1b\[[\d;]*m/g;
const colourOrCharacter = /\x1b\[[\d;]*m|./gsu;
const toFirstColumn = /^\x1b\[[01]?G$/;
// No sequence reaches past its line or the next escape, so a control string's terminator is a sequence of its own.
const sequence = /\x1b(?:\[[ -?]*[@-~]?|[\]PX^_][^\x07\x18\x1a\x1b\n]*|[ -/]*[0-~]?)/;
const controlCharacter = /[\x00-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]/;
const control = new RegExp(`(${colour.source})|${sequence.source}|${controlCharacter.source}`, "g");
const unendedSequence = /\x1b(?:\[[ -?]*|[\]PX^_][^\x07\x18\x1a\x1b\n]*|[ -/]*)$/;

/** Leaves what a terminal would show, and of the control sequences only those for colour. */
export function renderControls(text: string): string {
  const stripped = text.replace(control, (found, kept?: string) => kept ?? (toFirstColumn.test(found) ? "\r" : ""));
  return stripped.split("\n").map(renderLine).join("\n");
}

/** Of a line's states, it shows the last that is not blank, or else the first. */
function renderLine(line: string): string {
  if (!/[\r\x08]/.test(line)) return line;
  const states = line.split("\r").map(applyBackspaces);
  const shown = states.findLastIndex((state, i) => i === 0 || /[^ \t]/.test(state.replace(colour, "")));
  return coloursAfter(states.slice(0, shown).join("")) + states[shown] + coloursAfter(states.slice(shown + 1).join(""));
}

function applyBackspaces(state: string): string {
  if (!state.includes("\b")) return state;
  const parts: string[] = [];
  const characters: number[] = [];
  for (const [part] of state.matchAll(colourOrCharacter)) {
    if (part === "\b") {
      const erased = characters.pop();
      if (erased !== undefined) parts[erased] = "";
      continue;
    }
    if (!part.startsWith("\x1b")) characters.push(parts.length);
    parts.push(part);
  }
  return parts.join("");
}

/** Returns the sequences that carry a text's colours into what follows it. */
export function coloursAfter(text: string): string {
  return text.match(colour)?.slice(-16).join("") ?? "";
}

/** Returns the start of the sequence that a text ends in the middle of, or "". */
export function unendedIn(text: string): string {
  return unendedSequence.exec(text)?.[0] ?? "";
}

export function plainText(text: string): string {
  return renderControls(text).replace(colour, "");
}
