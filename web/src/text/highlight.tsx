import { memo, useEffect, useState } from "react";
import { extensionOf } from "./format";
import styles from "./highlight.module.css";
import type { ChunkRequest, Span } from "./highlightProtocol";

const chunkLines = 100;

// Shiki runs in a worker, where no input can freeze the page.
let worker: Worker | undefined;
let lastTextId = 0;

function askWorker(request: ChunkRequest): Promise<Span[][]> {
  worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  worker.onerror = () => {
    worker = undefined; // It could not be loaded. The next text tries again.
  };
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }: MessageEvent<Span[][]>) => {
      port1.close();
      resolve(data);
    };
  });
}

/** Colours a text from the top, one chunk at a time. When the text changes, it goes on from the first chunk that did. */
class Highlighter {
  private readonly textId = ++lastTextId;
  private readonly done: ChunkRequest[] = [];
  private wanted: ChunkRequest[] = [];
  private busy = false;

  constructor(private readonly onChunk: (index: number, spans: Span[][]) => void) {}

  async highlight(lines: string[], language: string): Promise<void> {
    this.wanted = Array.from({ length: language ? Math.ceil(lines.length / chunkLines) : 0 }, (_, index) => {
      const chunk = lines.slice(index * chunkLines, (index + 1) * chunkLines).join("\n");
      return { textId: this.textId, index, chunk, language };
    });
    if (this.busy) return;
    this.busy = true;
    for (let request = this.next(); request; request = this.next()) {
      this.onChunk(request.index, await askWorker(request));
      this.done.splice(request.index, Infinity, request);
    }
    this.busy = false;
  }

  stop(): void {
    this.wanted = [];
    worker?.postMessage({ forget: this.textId });
  }

  private next(): ChunkRequest | undefined {
    return this.wanted.find(({ chunk, language }, i) => this.done[i]?.chunk !== chunk || this.done[i].language !== language);
  }
}

/** Gives the colours of a line by its index, once they are known. Keep `lines` the same array between renders. */
export function useColours(lines: string[], language = ""): (line: number) => Span[] | undefined {
  const [chunks, setChunks] = useState<Span[][][]>([]);
  const [highlighter] = useState(() => new Highlighter((index, spans) => setChunks((old) => old.toSpliced(index, 1, spans))));
  useEffect(() => void highlighter.highlight(lines, language), [highlighter, lines, language]);
  useEffect(() => () => highlighter.stop(), [highlighter]);
  return (line) => chunks[Math.floor(line / chunkLines)]?.[line % chunkLines];
}

/** The names that tell a language. Any other without an extension, such as `go` or `diff`, tells nothing. */
const tellingName = /(?:^|\/)\.?(makefile|dockerfile|containerfile|editorconfig)$/i;

export function languageOf(path: string): string {
  return tellingName.exec(path)?.[1]?.toLowerCase() ?? extensionOf(path);
}

export const Coloured = memo(function Coloured({ text, spans = [] }: { text: string; spans?: Span[] }) {
  let end = 0;
  const parts = spans.map(([length, colour]) => {
    const part = text.slice(end, end + length);
    end += length;
    return colour === "plain" ? (
      part
    ) : (
      <span key={end} className={styles[colour]}>
        {part}
      </span>
    );
  });
  return [...parts, text.slice(end)];
});
