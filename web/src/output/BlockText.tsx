import { memo } from "react";
import { Ansi } from "./Ansi";
import type { Block } from "./blocks";
import { coloursAfter, plainText } from "./escapes";
import { type Mark, renderBlock, splitAtMark } from "./marks";
import styles from "./Output.module.css";

export const BlockText = memo(function BlockText({ block, mark, patch }: { block: Block; mark?: Mark; patch: boolean }) {
  const shown = renderBlock(block, mark);
  const [before = "", marked, after = ""] = splitAtMark(patch ? paintPatch(shown) : shown);
  const className = block.overwritten && !mark ? styles.overwritten : block.split ? styles.wrap : undefined;
  return (
    <pre className={className}>
      <Ansi text={before} />
      {marked !== undefined && (
        <>
          <mark>{plainText(marked)}</mark>
          <Ansi text={coloursAfter(before + marked) + after} />
        </>
      )}
    </pre>
  );
});

const patchColours: Record<string, number> = { "+": 32, "-": 31, "@": 2 };

/** A line may start with the edge of a mark. */
function paintPatch(text: string): string {
  return text.replace(/^\ud800?([-+@]).*/gmu, (line, sign: string) => `\x1b[${patchColours[sign]}m${line}\x1b[m`);
}
