import type { Token, Tokens } from "marked";
import { createContext, createElement, Fragment, memo, type ReactNode, use } from "react";
import { Alert } from "./Alert";
import { Code } from "./Code";
import { Formula } from "./Formula";
import { type Footnote, lexReply, type ReplyToken } from "./lexReply";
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

/** An agent's text, which may still be streaming. Relative links and images start from `folder`, within the worktree `directory`. */
export const Markdown = memo(function Markdown({ text, directory, folder: given }: { text: string } & Base) {
  const folder = given ?? use(WorkingFolder);
  const tokens = lex(text);
  const footnotes = (tokens as ReplyToken[] | undefined)?.find((token) => token.type === "footnotes")?.items ?? [];
  const definitions = JSON.stringify([tokens?.links, footnotes.map(({ label }) => label)]);
  return (
    <div className={styles.markdown}>
      {tokens?.map((token, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: Text grows at its end.
        <Block key={i} token={token} definitions={definitions} directory={directory} folder={folder} />
      )) ?? <p className={styles.verbatim}>{text}</p>}
      {footnotes.length > 0 && renderFootnotes(footnotes, { directory, folder, depth: 0 })}
    </div>
  );
});

function lex(text: string) {
  try {
    return text.length > maxLength ? undefined : lexReply(text);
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
  const token = anyToken as ReplyToken;
  if (scope.depth > maxDepth) return token.raw;
  switch (token.type) {
    case "space":
    case "def":
    case "footnotes":
      return null;
    case "footnote":
      return token.refs.length === 0 && <p className={styles.verbatim}>{token.raw.trimEnd()}</p>;
    case "footnoteRef":
      return <sup>{token.id}</sup>;
    case "formula":
      return <Formula written={token.text} />;
    case "formulaBlock":
      return (
        <p>
          <Formula written={token.text} />
        </p>
      );
    case "element":
      return token.tag === "br" ? <br /> : createElement(token.tag, null, renderAll(token.tokens, scope));
    case "paragraph":
      return <p>{renderAll(token.tokens, scope)}</p>;
    case "heading":
      return createElement(`h${token.depth}`, null, renderAll(token.tokens, scope));
    case "blockquote":
      return renderQuote(token, scope);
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
      if (token.lang === "math") return <Formula written={token.text} fenced />;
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

function renderQuote({ tokens }: Tokens.Blockquote, scope: Scope): ReactNode {
  const [first, ...others] = tokens as ReplyToken[];
  const [marker, kind] = /^\[!(note|tip|important|warning|caution)\] *(?:\n|$)/i.exec(first?.raw ?? "") ?? [];
  if (!marker || !kind || first?.type !== "paragraph") return <blockquote>{renderAll(tokens, scope)}</blockquote>;
  // The marker may be spread over several tokens.
  let unread = marker.length;
  const rest = first.tokens.flatMap((token): Token[] => {
    const skipped = Math.min(unread, token.raw.length);
    unread -= skipped;
    if (skipped === 0) return [token];
    const raw = token.raw.slice(skipped);
    return raw ? [{ type: "text", raw, text: raw }] : [];
  });
  return (
    <Alert kind={kind.toLowerCase()}>
      {rest.length > 0 && <p>{renderAll(rest, scope)}</p>}
      {renderAll(others, scope)}
    </Alert>
  );
}

function renderFootnotes(footnotes: Footnote[], scope: Scope): ReactNode {
  return (
    <div className={styles.footnotes}>
      <hr />
      <ol>
        {footnotes.map(({ label, content }) => (
          <li key={label}>{renderAll(content, scope)}</li>
        ))}
      </ol>
    </div>
  );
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
