import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createContext, createElement, Fragment, memo, type ReactNode, use } from "react";
import { Code } from "./Code";
import { type Base, namesFile, targetOf } from "./linkTarget";
import styles from "./Markdown.module.css";
import { TargetImage, TargetLink } from "./MarkdownLinks";

/** Beyond these, text shows as it was written rather than stall the page. */
const maxLength = 500_000;
const maxDepth = 24;

interface Scope extends Base {
  depth: number;
}

/** The `folder` of texts that name none: an agent writes its paths from where it works. */
export const WorkingFolder = createContext("");

/** Relative links and images start from `folder`, within the worktree `directory`. */
export const Markdown = memo(function Markdown({ text, directory, folder: given }: { text: string } & Base) {
  const folder = given ?? use(WorkingFolder);
  const tokens = lex(text);
  const definitions = JSON.stringify(tokens?.links);
  return (
    <div className={styles.markdown}>
      {tokens?.map((token, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: Text grows at its end.
        <Block key={i} token={token} definitions={definitions} directory={directory} folder={folder} />
      )) ?? <p className={styles.verbatim}>{text}</p>}
    </div>
  );
});

function lex(text: string) {
  try {
    return text.length > maxLength ? undefined : Lexer.lex(text, { gfm: true });
  } catch {
    return undefined; // It nests deeper than the stack.
  }
}

/** While text streams, only the block that grows renders again. */
const Block = memo(
  ({ token, directory, folder }: { token: Token; definitions: string } & Base) => render(token, { directory, folder, depth: 0 }),
  (a, b) =>
    a.token.raw === b.token.raw && a.definitions === b.definitions && a.directory === b.directory && a.folder === b.folder,
);

function renderAll(tokens: Token[], scope: Scope): ReactNode {
  const inner = { ...scope, depth: scope.depth + 1 };
  // biome-ignore lint/suspicious/noArrayIndexKey: Text grows at its end.
  return tokens.map((token, i) => <Fragment key={i}>{render(token, inner)}</Fragment>);
}

function render(anyToken: Token, scope: Scope): ReactNode {
  const token = anyToken as MarkedToken; // No extension adds others.
  if (scope.depth > maxDepth) return token.raw;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{renderAll(token.tokens, scope)}</p>;
    case "heading":
      return createElement(`h${token.depth}`, null, renderAll(token.tokens, scope));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, renderAll(token.tokens, scope));
    case "hr":
    case "br":
      return createElement(token.type);
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        { start: token.ordered ? token.start : undefined },
        renderAll(token.items, scope),
      );
    case "list_item":
      return <li>{renderAll(token.tokens, scope)}</li>;
    case "checkbox":
      return <input type="checkbox" disabled checked={token.checked} aria-label={token.checked ? "Done" : "To do"} />;
    case "table":
      return renderTable(token, scope);
    case "code":
      return <Code code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "codespan":
      return renderLink(
        namesFile(token.text, scope) ? token.text : "",
        <code className={styles.inline}>{token.text}</code>,
        scope,
      );
    case "link":
      return renderLink(token.href, renderAll(token.tokens, scope), scope);
    case "image":
      return <TargetImage target={targetOf(token.href, scope)} alt={decoded(token.text)} />;
    case "html":
      return token.block ? <p className={styles.verbatim}>{token.text.trimEnd()}</p> : token.text;
    case "text":
      return token.tokens ? renderAll(token.tokens, scope) : decoded(token.text);
    case "escape":
      return token.text;
  }
}

function renderLink(address: string, content: ReactNode, scope: Scope): ReactNode {
  const target = targetOf(address, scope);
  return target ? <TargetLink target={target}>{content}</TargetLink> : content;
}

function renderTable({ header, rows }: Tokens.Table, scope: Scope): ReactNode {
  const line = (cells: Tokens.TableCell[], key: number) => (
    <tr key={key}>
      {cells.map(({ header, align, tokens }, key) =>
        createElement(header ? "th" : "td", { key, style: { textAlign: align ?? "start" } }, renderAll(tokens, scope)),
      )}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A wide table scrolls, by keyboard too.
    <table tabIndex={0}>
      <thead>{line(header, 0)}</thead>
      <tbody>{rows.map(line)}</tbody>
    </table>
  );
}

/** Resolves character references. The parser is given nothing else, and makes an inert document. */
function decoded(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (name) => new DOMParser().parseFromString(`<body>${name}`, "text/html").body.textContent);
}
