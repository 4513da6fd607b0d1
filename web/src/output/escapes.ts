// biome-ignore-all lint/suspicious/noControlCharactersInRegex: They are the subject.
const colour = /\x1b\[[\d;]*m/g;
const toFirstColumn = /\x1b\[[01]?G/g;
const controlString = /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x1b\\)?/g;
const otherSequence = /\x1b(?!\[[\d;]*m)(?:\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)/g;
const colourOrBackspaced = /\x1b\[[\d;]*m|([ -~]{1,80})(\x08+)/g;
const controlCharacter = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]/g;

/** Leaves what a terminal would show, and of the control sequences only those for colour. */
export function renderControls(text: string): string {
  const stripped = text.replace(toFirstColumn, "\r").replace(controlString, "").replace(otherSequence, "");
  return applyBackspaces(stripped).replace(controlCharacter, "").split("\n").map(applyCarriageReturns).join("\n");
}

function applyBackspaces(text: string): string {
  if (!text.includes("\b")) return text;
  return text.replace(colourOrBackspaced, (all, typed?: string, backspaces = "") => typed?.slice(0, -backspaces.length) ?? all);
}

function applyCarriageReturns(line: string): string {
  if (!line.includes("\r")) return line;
  const states = line.split("\r");
  const shown = states.findLastIndex((state) => state.replace(colour, "").trim());
  if (shown < 0) return coloursAfter(line);
  return coloursAfter(states.slice(0, shown).join("")) + states[shown] + coloursAfter(states.slice(shown + 1).join(""));
}

/** Returns the sequences that carry a text's colours into what follows it. */
export function coloursAfter(text: string): string {
  return text.match(colour)?.slice(-16).join("") ?? "";
}

export function plainText(text: string): string {
  return renderControls(text).replace(colour, "");
}
