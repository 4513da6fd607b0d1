// What the page and the highlighter's worker say to each other.

/** Colours hold no text, so even stale ones cannot change what a line says. */
export type Span = [length: number, colour: string];

/** Asks for the colours of one chunk, which goes on from the chunk before it. */
export interface Order {
  textId: number;
  index: number;
  chunk: string;
  language: string;
}
