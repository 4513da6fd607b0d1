import temml from "temml";
import "temml/dist/Temml-Local.css";
import { maxFormulaLength, type Tex } from "./tex";

const maxNodes = 5000;
const maxNesting = 16;
/** A macro of the author's, or a count of columns, can make any amount of work out of a few characters. */
const definition = /\\(?:[gex]?def|let|futurelet|(?:re)?newcommand|providecommand)(?![a-zA-Z])/;
const manyColumns = /\\begin(?! *\{[a-zA-Z]+\*?\})|\{align(?:ed)?at\*?\}(?!\s*\{\d\d?\})/;
/** These would show as nothing: a comment, which is more often a percentage, and a reference, which is an empty link. */
const unseen = /^(?:[^\\%]|\\.)*(?:%|\\(?:eq)?ref(?![a-zA-Z]))/s;

/** What is used here of a node in Temml's tree. */
interface MathNode {
  attributes?: Record<string, string>;
  style?: Record<string, string>;
  children?: MathNode[];
  toNode(): Node;
}

/** Returns a formula as MathML, or nothing if it is wrong, would lose a part or would cost too much. */
export function typeset({ tex, display }: Tex): Node | undefined {
  if (tex.length > maxFormulaLength || nesting(tex) > maxNesting) return undefined;
  if (definition.test(tex) || manyColumns.test(tex) || unseen.test(tex)) return undefined;
  try {
    const options = { displayMode: display, throwOnError: true, trust: false, maxExpand: 500 };
    const root: MathNode = temml.__renderToMathMLTree(tex, { ...options, maxSize: [10, 100] });
    const nodes = [root];
    for (const node of nodes) {
      confine(node);
      nodes.push(...(node.children ?? []));
      if (nodes.length > maxNodes) return undefined;
    }
    return root.toNode();
  } catch {
    return undefined;
  }
}

function nesting(tex: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [token] of tex.matchAll(/\\.|[{}]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

/** Labels would take ids in the page. The content security policy allows a style as a property, but not as an attribute. */
function confine(node: MathNode): void {
  const { id: _id, href: _href, style, ...attributes } = node.attributes ?? {};
  node.attributes = attributes;
  if (style) node.style = { cssText: style, ...node.style };
}
