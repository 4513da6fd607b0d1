// These rules tell TeX from prices, shell variables and escaped brackets. The preview service has the same for documents, and
// preview/render/testdata/cases.json holds both to them.

/** A longer formula is neither looked for within a paragraph nor typeset. */
export const maxFormulaLength = 4000;

const openers = /^(?:\$[$`]?|\\[([]|\\begin\{([a-zA-Z]+\*?)\})/;
const closers: Record<string, string> = { $: "$", $$: "$$", "$`": "`$", "\\(": "\\)", "\\[": "\\]" };
const command = /\\[a-zA-Z,;]|\^|_\{/;
const sign = /(?<!\\)[_=+<>]/;
const word = /[a-zA-Z]{3}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

function delimitersOf(source: string): { opener: string; closer: string } | undefined {
  const match = openers.exec(source);
  return match ? { opener: match[0], closer: closers[match[0]] ?? `\\end{${match[1]}}` } : undefined;
}

function indexUnescaped(source: string, closer: string, from: number): number {
  for (let i = from; i < source.length; i += source[i] === "\\" ? 2 : 1) {
    if (source.startsWith(closer, i)) return i;
  }
  return -1;
}

function isMath(opener: string, body: string, after: string): boolean {
  const isPriceRange = opener.startsWith("$") && after.startsWith("$"); // As in $$-$$$.
  if (!body.trim() || isPriceRange) return false;
  const padded = /^\s/.test(body) && /\s$/.test(body);
  const tight = body === body.trim();
  const symbolic = command.test(body) || sign.test(body) || !word.test(body);
  switch (opener) {
    case "$":
      if (/[`"\n]|[/:(,，。、；]$|^[,.;:?!)/，。]/.test(body) || /^[\w{(]/.test(after)) return false;
      return tight ? symbolic || !/[ ，。]/.test(body) : padded && command.test(body);
    case "$$":
      return symbolic || tight;
    case "\\[":
      return command.test(body) || padded || (sign.test(body) && !word.test(body));
    default:
      return true;
  }
}

/** Judges the start of a formula whose end has not arrived. */
function isUnfinishedMath(opener: string, body: string): boolean {
  if (/`|\*\*|\]\(/.test(body)) return false; // It goes on as Markdown.
  const prose = word.test(body.replace(/\\[a-zA-Z]+|\{[^}]*\}?/g, " "));
  if (opener === "$") return /^[^\s$][^\n$]*$/.test(body) && !prose && (command.test(body) || !/^\d|^[A-Z_{]{2}/.test(body));
  if (opener === "\\[") return command.test(body) || (!prose && !body.includes("]"));
  return opener !== "$$" || command.test(body) || !prose;
}

/** Returns the formula that some text of a paragraph starts with, as written. An unfinished one takes the rest. */
export function inlineFormula(text: string, before: string): string | undefined {
  const found = delimitersOf(text);
  if (!found || (found.opener === "$" && /[a-zA-Z\d$]/.test(before))) return undefined;
  const { opener, closer } = found;
  const source = text.slice(0, maxFormulaLength);
  const end = indexUnescaped(source, closer, opener.length);
  if (end < 0) return isUnfinishedMath(opener, source.slice(opener.length)) ? source : undefined;
  const length = end + closer.length;
  return isMath(opener, source.slice(opener.length, end), source.slice(length)) ? source.slice(0, length) : undefined;
}

/** Returns the formula of several lines that a text starts with. Like a code fence, an unfinished one takes the rest. */
export function blockFormula(text: string): string | undefined {
  const [first = "", opener = "", rest = ""] = /^ {0,3}(\$\$|\\\[|\\begin\{[a-zA-Z]+\*?\})(.*)/.exec(text) ?? [];
  const closer = delimitersOf(opener)?.closer;
  const starts = !rest.trim() || opener.length > 2 || command.test(rest) || (sign.test(rest) && !word.test(rest));
  if (!closer || !starts || rest.includes(closer)) return undefined;
  const end = indexUnescaped(text, closer, first.length);
  return end < 0 ? text : text.slice(0, end + closer.length);
}

/** Returns where a formula of several lines ends the paragraph that a text starts with. */
export function blockFormulaStart(text: string): number | undefined {
  const source = text.slice(0, maxFormulaLength);
  for (const { 0: found, index } of source.matchAll(/\n\s*\n|\n(?= {0,3}[$\\])/g)) {
    if (found !== "\n") return undefined;
    const before = source.slice(0, index);
    const count = (delimiter: string) => before.split(delimiter).length - 1;
    if (blockFormula(source.slice(index + 1)) && count("$$") % 2 === 0 && count("\\[") <= count("\\]")) return index + 1;
  }
  return undefined;
}

export interface Tex {
  tex: string;
  display: boolean;
}

/** Takes the delimiters off a formula. An unfinished one has no TeX yet. */
export function texOf(written: string): Tex | undefined {
  const found = delimitersOf(written);
  if (!found) return undefined;
  const { opener, closer } = found;
  if (indexUnescaped(written, closer, opener.length) < 0) return undefined;
  if (opener.length > 2) return { tex: written, display: true };
  return { tex: written.slice(opener.length, -closer.length), display: opener === "$$" || opener === "\\[" };
}
