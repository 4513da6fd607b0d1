import { Marked, type MarkedExtension, type MarkedToken, type Token, Tokenizer, type TokensList } from "marked";
import markedCjkFriendly from "marked-cjk-friendly";
import markedFootnote from "marked-footnote";
import { blockFormula, blockFormulaStart, inlineFormula, texOf } from "./tex";

export interface Footnote {
  type: "footnote";
  raw: string;
  label: string;
  refs: unknown[];
  content: Token[];
}

export type ReplyToken =
  | MarkedToken
  | Footnote
  | { type: "footnoteRef"; raw: string; id: string }
  | { type: "footnotes"; raw: string; items: Footnote[] }
  | { type: "formula" | "formulaBlock"; raw: string; text: string }
  | { type: "element"; raw: string; tag: string; tokens: Token[] };

const formulas: MarkedExtension = {
  extensions: [
    {
      name: "formulaBlock",
      level: "block",

      start: blockFormulaStart,
      tokenizer(source) {
        const raw = blockFormula(source);
        return raw ? { type: "formulaBlock", raw, text: raw.trimStart() } : undefined;
      },
    },
    {
      name: "formula",
      level: "inline",
      // Text ends at the others anyway, and to look further each time would take quadratic time.
      start: (source) => source.search(/[$\\<[`*~]|(?<=[^ -~])www\./),
      tokenizer(source, earlier) {
        const raw = inlineFormula(source, earlier.at(-1)?.raw.at(-1) ?? "");
        return raw ? { type: texOf(raw) ? "formula" : "escape", raw, text: raw } : undefined;
      },
    },
  ],
  tokenizer: {
    // A line of "=" within a formula underlines no heading.
    lheading(source) {
      const heading = this.rules.block.lheading.exec(source);
      return heading && blockFormulaStart(heading[0]) === undefined ? false : undefined;
    },
  },
};

/** The only HTML that a reply may use: what Markdown has no other way to write, and with no attributes. */
const elements: MarkedExtension = {
  extensions: [
    {
      name: "element",
      level: "inline",
      tokenizer(source) {
        const [raw, tag = "br", content = ""] = /^<(?:br ?\/?>|(kbd|sub|sup)>(.{1,200}?)<\/\1>)/i.exec(source) ?? [];
        return raw ? { type: "element", raw, tag: tag.toLowerCase(), tokens: this.lexer.inlineTokens(content) } : undefined;
      },
    },
  ],
};

/** GitHub drops the cells that a row has too many, as after the bar in `string | null`. Here they stay in its last cell. */
const tables: MarkedExtension = {
  tokenizer: {
    table(source) {
      const table = Tokenizer.prototype.table.call(this, source);
      const lines = table?.raw.split("\n").slice(2) ?? [];
      for (const [i, row] of table?.rows.entries() ?? []) {
        const cells = (lines[i] ?? "").replace(/^\s*\|/, "").split(/(?<!\\)\|/);
        while (cells.at(-1)?.trim() === "") cells.pop();
        const last = row.at(-1);
        if (!last || cells.length <= row.length) continue;
        last.text = cells.slice(row.length - 1).join("|");
        last.tokens = this.lexer.inline(last.text.trim().replaceAll("\\|", "|"));
      }
      return table;
    },
  },
};

/** With no space to end it, CJK text belongs to a bare address only where it starts one of its parts. */
const address =
  /^(?:https?:\/\/|www\.)[\w[](?:[/=#_+-][\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー々]+|[!#-;=?-_a-~\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Devanagari}\p{sc=Thai}\p{M}])*/iu;

const cjk = markedCjkFriendly().tokenizer;

/** The extension looks for an end from each opener anew, so it gets only this much, and only where there is CJK text. */
const maxCjkSpan = 600;

function nearCjk(source: string, masked: string): [source: string, masked: string] | undefined {
  const start = masked.length - source.length;
  const around = masked.slice(Math.max(start - 4, 0), start + maxCjkSpan);
  return /[\u1100-\u11ff\u2e80-\uffef]/.test(around) ? [source.slice(0, maxCjkSpan), around] : undefined;
}

/** Each paragraph of the present text is masked once, however many stars it has. */
const masks = new Map<string, string>();

const delimiters: MarkedExtension = {
  tokenizer: {
    emStrong(source, masked, before) {
      if (!/^[*_]/.test(source)) return undefined;
      const withoutFormulas = masks.get(masked) ?? maskFormulas(source, masked);
      masks.set(masked, withoutFormulas);
      const near = nearCjk(source, withoutFormulas);
      const found = near && cjk?.emStrong?.call(this, ...near, before);
      return found || Tokenizer.prototype.emStrong.call(this, source, withoutFormulas, before);
    },
    // One tilde strikes only whole words, since it more often means a range, "about" or a home folder.
    del(source, masked, before = "") {
      const strikes = source.startsWith("~~") || (!before.trim() && /^~\p{L}[^~]*(?<!\s)~(?![\p{L}\p{N}])/u.test(source));
      if (!strikes) return undefined;
      const near = nearCjk(source, masked);
      return (near && cjk?.del?.call(this, ...near, before)) || false;
    },
    url(source) {
      const found = address.exec(source);
      return found ? Tokenizer.prototype.url.call(this, found[0]) : false;
    },
  },
};

/** Hides the stars and underscores of formulas from the search for the end of an emphasis. `masked` ends where `source` does. */
function maskFormulas(source: string, masked: string): string {
  const offset = masked.length - source.length;
  let result = "";
  for (const { index } of source.matchAll(/\$|\\[([b]/g)) {
    const formula = offset + index >= result.length && inlineFormula(source.slice(index), source[index - 1] ?? "");
    if (!formula || !texOf(formula)) continue;
    result += masked.slice(result.length, offset + index) + "+".repeat(formula.length);
  }
  return result + masked.slice(result.length);
}

/** It needs a closing line, and a key on its first line that is no comment, so that a reply may still start with a rule. */
const frontMatter =
  /^(?:---[ \t]*\n((?:#.*\n)*["']?[\p{L}_$][\p{L}\p{N}_ .-]*["']?:(?=\s)[\s\S]*?)\n(?:---|\.\.\.)|\+\+\+[ \t]*\n([\s\S]*?)\n\+\+\+)[ \t]*(?:\n|$)/u;

export function lexReply(text: string): TokensList {
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const [raw = "", yaml, toml] = frontMatter.exec(source) ?? [];
  masks.clear();
  // The extension for footnotes keeps those of one text.
  const tokens = new Marked(markedFootnote(), formulas, elements, tables, delimiters).lexer(source.slice(raw.length));
  if (raw) tokens.unshift({ type: "code", raw, text: yaml ?? toml ?? "", lang: yaml ? "yaml" : "toml" });
  return tokens;
}
