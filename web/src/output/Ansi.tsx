import Anser from "anser";
import { type CSSProperties, memo } from "react";
import styles from "./Ansi.module.css";
import { renderControls } from "./escapes";

/** A terminal's text, for an element that keeps white space. */
export const Ansi = memo(function Ansi({ text }: { text: string }) {
  return Anser.ansiToJson(renderControls(text), { remove_empty: true }).map(({ content, fg, bg, decorations }, i) => {
    const className = [fg && "foreground", bg && "background", ...decorations].map((name) => styles[name] ?? "").join(" ");
    if (!className.trim()) return content;
    const colours = { "--foreground": fg && `rgb(${fg})`, "--background": bg && `rgb(${bg})` } as CSSProperties;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: The parts have no state.
      <span key={i} className={className} style={colours}>
        {content}
      </span>
    );
  });
});
