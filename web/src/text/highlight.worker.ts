import { createHighlighterCoreSync, type GrammarState } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { findGrammar } from "./highlightGrammars";
import type { ChunkRequest, Span } from "./highlightProtocol";

/** Each "colour" is a class in highlight.module.css, so that one pass serves light and dark. */
const scopes = {
  plain: ["keyword.operator", "meta.template.expression"],
  comment: ["comment", "string.quoted.docstring", "meta.diff"],
  keyword: ["keyword", "storage", "keyword.operator.expression", "keyword.operator.new", "markup.heading"],
  string: ["string", "markup.inline.raw", "markup.inserted"],
  constant: ["constant", "support.constant", "entity.name.type", "support.type", "entity.other.attribute-name"],
  name: ["entity.name.function", "support.function", "entity.name.tag", "support.type.property-name", "markup.underline.link"],
  removed: ["markup.deleted"],
};

const shiki = createHighlighterCoreSync({
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  langs: [],
  themes: [
    {
      name: "classes",
      fg: "plain",
      settings: Object.entries(scopes).map(([foreground, scope]) => ({ scope, settings: { foreground } })),
    },
  ],
});

/** For each text, the state in which each of its chunks ended. */
const endStates = new Map<number, (GrammarState | undefined)[]>();

async function tokenize({ textId, index, chunk, language }: ChunkRequest): Promise<Span[][]> {
  const grammar = findGrammar(language);
  if (!grammar) return [];
  const states = endStates.get(textId) ?? [];
  endStates.set(textId, states);
  if (!shiki.getLoadedLanguages().includes(grammar.name)) await shiki.loadLanguage(grammar.load());
  const { tokens, grammarState } = shiki.codeToTokens(chunk, {
    lang: grammar.name,
    theme: "classes",
    grammarState: states[index - 1],
    tokenizeMaxLineLength: 1000,
    tokenizeTimeLimit: 2000,
  });
  states[index] = grammarState;
  return tokens.map((line) => line.map(({ content, color = "plain" }) => [content.length, color]));
}

addEventListener("message", async ({ data, ports: [reply] }: MessageEvent<ChunkRequest | { forget: number }>) => {
  if ("forget" in data) endStates.delete(data.forget);
  else reply?.postMessage(await tokenize(data).catch(() => []));
});
