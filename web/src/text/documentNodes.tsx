import { createElement, Fragment, type ReactNode } from "react";
import { Alert } from "./Alert";
import { Code } from "./Code";
import { Formula } from "./Formula";
import { unescaped } from "./format";
import { type Target, targetOf } from "./linkTarget";
import styles from "./Markdown.module.css";
import { TargetImage, TargetLink } from "./MarkdownLinks";

/** Where a document is from. */
export type Origin = { directory: string; path: string } | { url: string };

/** Of any other element, only the content shows. */
const plainTags = new Set(
  `abbr b bdi bdo blockquote br caption cite dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i ins kbd li mark ol
  p pre q rp rt ruby s samp small span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var wbr`.split(
    /\s+/,
  ),
);
const plainAttributes = { title: "title", dir: "dir", lang: "lang", start: "start", colspan: "colSpan", rowspan: "rowSpan" };
const tableParts = new Set(["table", "thead", "tbody", "tfoot", "tr"]);

/**
 * Turns the preview service's HTML into elements. The page trusts it no more than a reply: it is parsed into an inert
 * document, and only what is named here is copied.
 */
export function documentNodes(html: string, origin: Origin): ReactNode {
  return childrenOf(new DOMParser().parseFromString(`<body>${html}`, "text/html").body, origin);
}

function childrenOf(parent: Element, origin: Origin): ReactNode {
  const nodes = [...(tableParts.has(parent.localName) ? parent.children : parent.childNodes)];
  if (nodes.length === 0) return undefined;
  return nodes.map((node, i) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: A node is known by its place.
    node instanceof Element ? <Fragment key={i}>{convert(node, origin)}</Fragment> : node.textContent,
  );
}

function convert(element: Element, origin: Origin): ReactNode {
  const tag = element.localName;
  const attribute = (name: string) => element.getAttribute(name) ?? undefined;
  const anchor = attribute("id")?.replace(/^md-/, "");
  const alert = attribute("data-alert");
  if (element.matches("span.math")) return <Formula written={element.textContent} />;
  if (tag === "pre" && !element.querySelector(":not(code)")) return codeBlock(element);

  const children = childrenOf(element, origin);
  if (alert) return <Alert kind={alert}>{children}</Alert>;
  switch (tag) {
    case "a":
      return <span data-anchor={anchor}>{link(attribute("href") ?? "", children, origin)}</span>;
    case "img":
      return image(element, origin);
    case "code":
      return <code className={styles.inline}>{children}</code>;
    case "input": {
      const checked = element.hasAttribute("checked");
      return <input type="checkbox" disabled checked={checked} aria-label={checked ? "Done" : "To do"} />;
    }
  }
  const props = {
    ...Object.fromEntries(Object.entries(plainAttributes).map(([name, prop]) => [prop, attribute(name)])),
    "data-anchor": anchor,
    "data-align": tag === "center" ? "center" : attribute("align")?.toLowerCase(),
    className: attribute("role") === "doc-endnotes" ? styles.footnotes : undefined,
    open: tag === "details" && element.hasAttribute("open"),
    tabIndex: tag === "table" || tag === "pre" ? 0 : undefined, // A wide one scrolls, by keyboard too.
  };
  if (tag === "center" || tag === "section") return <div {...props}>{children}</div>;
  return plainTags.has(tag) ? createElement(tag, props, children) : children;
}

function codeBlock(block: Element): ReactNode {
  const code = block.textContent.replace(/\n$/, "");
  const language = block.firstElementChild?.className.replace("language-", "");
  return language === "math" ? <Formula written={code} fenced /> : <Code code={code} language={language} />;
}

function link(href: string, children: ReactNode, origin: Origin): ReactNode {
  if (/^mailto:/i.test(href)) return <a href={href}>{children}</a>;
  const target = href && linkTarget(href, origin);
  return target ? <TargetLink target={target}>{children}</TargetLink> : children;
}

/** The service writes a link within the project from its root, and puts "md-" before an anchor. */
function linkTarget(href: string, origin: Origin): Target | undefined {
  if (!/^(#|\/(?!\/))/.test(href)) return remote(href);
  const address = href.replace(/#md-$/, "#top").replace("#md-", "#");
  if ("url" in origin) return { url: new URL(address, origin.url) };
  return address.startsWith("#") ? { ...origin, anchor: unescaped(address.slice(1)) } : targetOf(`.${address}`, origin);
}

function remote(address: string): Target | undefined {
  return targetOf(address.replace(/^\/\//, "https://"), {});
}

function image(element: Element, origin: Origin): ReactNode {
  const path = element.getAttribute("data-project-path");
  let target = remote(element.getAttribute("data-remote-src") ?? "");
  if (path) target = "url" in origin ? { url: new URL(`/${encodeURI(path)}`, origin.url) } : { ...origin, path };
  const length = (name: string) => element.getAttribute(name)?.replace(/\d$/, "$&px");
  const width = length("width");
  // With both, a narrow screen would squeeze it.
  const size = width ? { width } : { height: length("height") };
  const align = element.getAttribute("align");
  const float = align === "left" || align === "right" ? align : undefined;
  return <TargetImage target={target} alt={element.getAttribute("alt") ?? ""} style={{ ...size, float }} />;
}
