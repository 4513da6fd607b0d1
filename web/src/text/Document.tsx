import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { transport } from "../api/client";
import { usePlace } from "../app/place";
import { type FileAt, useRead } from "../files/file";
import { Failure, Loading } from "../ui/State";
import { documentNodes, type Origin } from "./documentNodes";
import { unescaped } from "./format";
import styles from "./Markdown.module.css";

type Props = { text: string } & ({ file: FileAt; url?: undefined } | { url: string; file?: undefined });

/** A Markdown file, or a web page as Markdown, which the preview service renders. It scrolls to the anchor in the app's URL. */
export function Document({ text, file, url }: Props) {
  const directory = file?.projectDirectory ?? "";
  const path = file ? file.path : unescaped(new URL(url).pathname.slice(1));
  const rendered = useRead(["document", directory, path, text], (signal) =>
    transport.call("preview.renderMarkdown", { projectDirectory: directory, path, markdown: text }, signal),
  );
  const html = rendered.data?.html;
  const nodes = useMemo(() => {
    const origin: Origin = url ? { url } : { directory, path };
    return html === undefined ? undefined : documentNodes(html, origin);
  }, [html, url, directory, path]);

  const article = useRef<HTMLElement>(null);
  const anchor = useAnchor();
  const [repeats, setRepeats] = useState(0);
  const loaded = nodes !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: A link to the present anchor scrolls there again.
  useEffect(
    () => (loaded && article.current && anchor ? keepInView(article.current, anchor) : undefined),
    [loaded, anchor, repeats],
  );
  const noticeRepeat = ({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) setRepeats(repeats + 1);
  };

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it.
    <article ref={article} tabIndex={0} className={styles.document} onClickCapture={noticeRepeat}>
      <Failure error={rendered.error} onRetry={() => void rendered.refetch()} />
      <div className={styles.markdown}>{rendered.error ? <p className={styles.verbatim}>{text}</p> : (nodes ?? <Loading />)}</div>
    </article>
  );
}

function useAnchor(): string | undefined {
  const { pane } = usePlace();
  if (pane?.pane === "read") return unescaped(pane.url.split("#")[1] ?? "");
  return pane?.pane === "files" ? pane.anchor : undefined;
}

/** Scrolls to an anchor, and stays there while images and formulas take their size, until the reader moves. */
function keepInView(article: HTMLElement, anchor: string): () => void {
  const named = (name: string) => article.querySelector(`[data-anchor="${CSS.escape(name)}"]`);
  const name = anchor.replace(/^user-content-/, "");
  const target = named(name) ?? named(name.toLowerCase());
  for (let details = target?.closest("details"); details; details = details.parentElement?.closest("details")) {
    details.open = true;
  }
  const resizes = new ResizeObserver(() => {
    if (target) article.scrollTop += target.getBoundingClientRect().top - article.getBoundingClientRect().top;
    else if (name === "top") article.scrollTop = 0;
  });
  resizes.observe(article.lastElementChild ?? article);
  const stop = new AbortController();
  stop.signal.onabort = () => resizes.disconnect();
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    article.addEventListener(type, () => stop.abort(), { passive: true, signal: stop.signal });
  }
  return () => stop.abort();
}
