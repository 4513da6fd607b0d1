// What the page and the highlighter's worker say to each other.

/** A span has a length and no text, so even a stale one cannot change what a line says. */
export type Span = [length: number, colour: string];

/** Asks for the colours of one chunk, which goes on from the chunk before it. */
export interface ChunkRequest {
  textId: number;
  index: number;
  chunk: string;
  language: string;
}
