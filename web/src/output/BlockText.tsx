import { memo } from "react";
import { Ansi } from "./Ansi";
import type { Block } from "./blocks";
import { coloursAfter } from "./escapes";
import { type Mark, splitAtMark } from "./marks";
import styles from "./Output.module.css";
import { decode } from "./source";

export const BlockText = memo(function BlockText({ block, mark, patch }: { block: Block; mark?: Mark; patch: boolean }) {
  const colours = coloursAfter(decode(block.overlap));
  const plain = decode(block.bytes);
  const paint = patch ? paintPatch : (text: string) => text;
  const [before, marked, after] = mark ? splitAtMark(plain, block, mark) : [plain, "", ""];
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

const patchColours: Record<string, number> = { "+": 32, "-": 31, "@": 2 };

function paintPatch(text: string): string {
  return text.replace(/^([-+@]).*/gm, (line, sign: string) => `\x1b[${patchColours[sign]}m${line}\x1b[m`);
}
