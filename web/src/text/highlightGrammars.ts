import type { LanguageRegistration } from "shiki/core";

type Load = () => Promise<{ default: LanguageRegistration[] }>;

/** Shiki's name for each grammar, then the extensions, file names and fence labels that mean it too. */
const grammars: [names: string, load: Load][] = [
  // The grammars of C++ and Ruby would each add half as much again as all of these together.
  ["c h cc cpp cxx hpp c++ m", () => import("shiki/langs/c.mjs")],
  ["csharp cs c#", () => import("shiki/langs/csharp.mjs")],
  ["css scss less", () => import("shiki/langs/css.mjs")],
  ["diff patch", () => import("shiki/langs/diff.mjs")],
  ["docker dockerfile containerfile", () => import("shiki/langs/docker.mjs")],
  ["go golang", () => import("shiki/langs/go.mjs")],
  ["html htm vue svelte", () => import("shiki/langs/html.mjs")],
  ["ini conf properties editorconfig", () => import("shiki/langs/ini.mjs")],
  ["java", () => import("shiki/langs/java.mjs")],
  ["javascript js mjs cjs jsx", () => import("shiki/langs/javascript.mjs")],
  ["json jsonc jsonl webmanifest", () => import("shiki/langs/json.mjs")],
  ["kotlin kt kts", () => import("shiki/langs/kotlin.mjs")],
  ["make makefile mk", () => import("shiki/langs/make.mjs")],
  ["markdown md mdx", () => import("shiki/langs/markdown.mjs")],
  ["php", () => import("shiki/langs/php.mjs")],
  ["proto protobuf", () => import("shiki/langs/proto.mjs")],
  ["python py pyi", () => import("shiki/langs/python.mjs")],
  ["rust rs", () => import("shiki/langs/rust.mjs")],
  ["shellscript sh bash zsh shell", () => import("shiki/langs/shellscript.mjs")],
  ["sql", () => import("shiki/langs/sql.mjs")],
  ["swift", () => import("shiki/langs/swift.mjs")],
  ["toml", () => import("shiki/langs/toml.mjs")],
  ["tsx", () => import("shiki/langs/tsx.mjs")],
  ["typescript ts mts cts", () => import("shiki/langs/typescript.mjs")],
  ["xml svg plist", () => import("shiki/langs/xml.mjs")],
  ["yaml yml", () => import("shiki/langs/yaml.mjs")],
];

export function findGrammar(language: string): { name: string; load: Load } | undefined {
  for (const [names, load] of grammars) {
    const [name = "", ...aliases] = names.split(" ");
    if ([name, ...aliases].includes(language.toLowerCase())) return { name, load };
  }
  return undefined;
}
