import { readFileSync } from "node:fs";
import { createElement, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { beforeEach, expect, test, vi } from "vitest";
import { advance, fakeMesh, refusal } from "../testing/mesh";
import { documentNodes } from "./documentNodes";
import { watchImage } from "./imageVersions";
import { Markdown } from "./Markdown";
import { texOf } from "./tex";
import { typeset } from "./typeset";

const cases: { markdown: string; want: string; reply?: string }[] = JSON.parse(
  readFileSync(`${import.meta.dirname}/../../../preview/render/testdata/cases.json`, "utf8"),
);

beforeEach(() => {
  // The test's DOM gives MathML elements no style.
  const inNamespace = document.createElementNS.bind(document);
  vi.spyOn(document, "createElementNS").mockImplementation((space, name) =>
    inNamespace(space?.endsWith("MathML") ? "http://www.w3.org/1999/xhtml" : space, name),
  );
  vi.stubGlobal(
    "Worker",
    class {
      postMessage() {}
    },
  );
});

/** Returns what shows at first, before any formula is typeset. */
function shown(content: ReactNode): HTMLElement {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(content));
  const copy = holder.cloneNode(true) as HTMLElement;
  root.unmount();
  return copy;
}

const reply = (text: string) => shown(createElement(Markdown, { text }));

/** Reduces an element to the form that the cases have: its tags and its text. */
function outline(node: Node): string {
  if (!(node instanceof Element))
    return (node.textContent ?? "").replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
  if (node.matches("button, [data-alert] > b")) return "";
  const content = [...node.childNodes].map(outline).join("");
  const tag = node.matches("[data-tex]") ? "math" : node.matches("[data-alert]") ? "alert" : node.localName;
  if (tag === "div") return content;
  return ["br", "hr", "input"].includes(tag) ? `<${tag}>` : `<${tag}>${content}</${tag}>`;
}

// A reply links no mail address.
test.each(cases)("a reply of $markdown", ({ markdown, want, reply: own = want.replace(/<a>(\w+@.*?)<\/a>/, "$1") }) => {
  expect(outline(reply(markdown))).toBe(own);
});

test.each([
  String.raw`so \(a_1 \, b*c*d \{e\}\)`,
  String.raw`so $a_1 \, b*c*d \{e\}$`,
  String.raw`so $$\frac{a}{b} \\ c*d*e$$`,
  String.raw`so \[ a_1 \, b*c*d \]`,
  "$$\na \\\\\n- b\n\n=\n\\, c*d*\n$$",
  "\\begin{align}\na &= b \\\\\n+ c\n\\end{align}",
])("%j stays as written while it streams", (whole) => {
  for (let length = 6; length <= whole.length; length++) {
    const part = whole.slice(0, length);
    expect(reply(part).textContent.trimEnd()).toBe(part.trimEnd());
  }
});

test.each([
  ["$a$", { tex: "a", display: false }],
  ["$`a`$", { tex: "a", display: false }],
  ["\\(a\\)", { tex: "a", display: false }],
  ["$$a$$", { tex: "a", display: true }],
  ["\\[a\\]", { tex: "a", display: true }],
  ["\\begin{cases}a\\end{cases}", { tex: "\\begin{cases}a\\end{cases}", display: true }],
  ["$$a$", undefined],
  ["$a\\$", undefined],
])("the TeX of %j", (written, tex) => expect(texOf(written)).toEqual(tex));

test.each([
  ["| x | `string | null` |", ["x", "string | null"]],
  ["x | P(A|B|C)", ["x", "P(A|B|C)"]],
  ["| x | a \\| b |", ["x", "a | b"]],
  ["| x | y | |", ["x", "y"]],
  ["| x |", ["x", ""]],
])("the row %j loses no text", (row, cells) => {
  const table = reply(`| a | b |\n|-|-|\n${row}\n\nDone.`);
  expect([...table.querySelectorAll("td")].map((cell) => cell.textContent)).toEqual(cells);
});

test("emphasis may be longer than the part that is searched for CJK punctuation", () => {
  const long = "很长".repeat(1000);
  expect(outline(reply(`**${long}**`))).toBe(`<p><strong>${long}</strong></p>`);
});

test("a formula is typeset, and takes no id", () => {
  const math = typeset({ tex: String.raw`\begin{align}\frac{a}{b} \label{root}\end{align}`, display: true }) as Element;
  expect(math.querySelector("mfrac")?.textContent).toBe("ab");
  expect(math.querySelector("[id]")).toBeNull();
});

test("an escaped percent sign is typeset", () => {
  expect(typeset({ tex: String.raw`5\% + 3`, display: false })?.textContent).toBe("5%+3");
});

test.each([
  String.raw`\frac{a`,
  String.raw`\href{https://a.example}{a}`,
  String.raw`\includegraphics{https://a.example/a.png}`,
  String.raw`\style{position:fixed}{a}`,
  String.raw`\begin{align at}{999999999}a\end{align at}`,
  String.raw`\def\a{\a\a}\a`,
  "p = 5% + 3",
  "\np = 5% + 3\n",
  String.raw`a \\% b`,
  String.raw`a \text{ by } \eqref{b}`,
  String.raw`\ref{b}`,
  String.raw`\begin{alignat}{999999999}a\end{alignat}`,
  `${"{".repeat(20)}a${"}".repeat(20)}`,
  "a+".repeat(2500),
])("the formula %.40s is not typeset", (tex) => expect(typeset({ tex, display: true })).toBeUndefined());

test("a document's links lead where they do on GitHub", () => {
  const html = ["#md-größe", "/docs/web.md#md-keys", "/a.go#md-L4", "#md-", "//a.example/"].map(
    (href) => `<a href="${href}">a</a>`,
  );
  const places = (origin: Parameters<typeof documentNodes>[1]) =>
    [...shown(documentNodes(html.join(""), origin)).querySelectorAll("a")].map((link) =>
      [...new URL(link.href).searchParams.values()].join(" "),
    );
  expect(places({ directory: "/shop", path: "docs/a.md" })).toEqual([
    "files docs/a.md größe",
    "files docs/web.md keys",
    "files a.go 4",
    "files docs/a.md top",
    "read https://a.example/",
  ]);
  expect(places({ url: "https://b.example/a.md" })[1]).toBe("read https://b.example/docs/web.md#keys");
});

test("a document takes no id, class or style, even if the service let one through", () => {
  const html = `<p id="root" class="note" style="position:fixed" role="alert">a<button>b</button><a href="javascript:c">c</a></p>`;
  expect(shown(documentNodes(html, { url: "https://a.example" })).innerHTML).toBe(`<p data-anchor="root">ab<span>c</span></p>`);
});

test("images share a watch, and one that may not be read does not end it for the others", async () => {
  const mesh = fakeMesh();
  const stops = ["a.png", "a.png", "secret.png"].map((path) => watchImage("/shop", path));
  await advance();
  mesh.latest("files.watch").fail(refusal("SECRET_FILE"));
  await advance();
  expect(mesh.opened("files.watch").map(({ params }) => params.paths)).toEqual([
    ["a.png", "secret.png"],
    ["a.png"],
    ["secret.png"],
  ]);
  for (const stop of stops) stop();
  await advance();
  expect(mesh.opened("files.watch").every(({ signal }) => signal.aborted)).toBe(true);
});
