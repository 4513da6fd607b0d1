import { memo } from "react";
import { Ansi } from "./Ansi";
import type { Block } from "./blocks";
import { coloursAfter } from "./escapes";
import styles from "./Output.module.css";
import { decode } from "./source";

/** A match of a search, in bytes. Without a length, it is marked to the end of its line. */
export interface Mark {
  offset: number;
  length?: number;
}

const longestMark = 200;

export const BlockText = memo(function BlockText({ block, mark, patch }: { block: Block; mark?: Mark; patch: boolean }) {
  const colours = coloursAfter(decode(block.overlap));
  const plain = decode(block.bytes);
  const paint = patch ? paintPatch : (text: string) => text;
  const [before, marked, after] = mark ? around(plain, block, mark) : [plain, "", ""];
  return (
    <pre className={block.split ? styles.wrap : undefined}>
      <Ansi text={colours + paint(before)} />
      {mark && (
        <>
          <mark>
            <Ansi text={marked} />
          </mark>
          <Ansi text={coloursAfter(colours + before + marked) + paint(after)} />
        </>
      )}
    </pre>
  );
});

/** A progress update with a match gets a line of its own, since a later one would hide it. */
function around(text: string, { bytes, start }: Block, { offset, length }: Mark): [string, string, string] {
  const before = decode(bytes.subarray(0, offset - start));
  const marked = decode(bytes.subarray(offset - start, offset - start + (length ?? longestMark))).split(/[\r\n]/)[0] ?? "";
  const after = text.slice(before.length + marked.length);
  return [before.replace(/\r(?=[^\r\n]*$)/, "\n"), marked, after.replace(/^([^\r\n]*)\r(?!\n)/, "$1\n")];
}

const patchColours: Record<string, number> = { "+": 32, "-": 31, "@": 2 };

function paintPatch(text: string): string {
  return text.replace(/^([-+@]).*/gm, (line, sign: string) => `\x1b[${patchColours[sign]}m${line}\x1b[m`);
}
