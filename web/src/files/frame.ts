import type { ComponentProps } from "react";

/** What a preview gives to the frame that shows it, served or sealed. */
export interface FrameProps extends ComponentProps<"iframe"> {
  previewId: string;
  src: string;
  runsScripts: boolean;
}

export type FrameMessage =
  | { kind: "ready"; address: string; blocked: string[] }
  | { kind: "local"; address: string; pathname: string }
  | { kind: "web"; url: string }
  /** The document has scripts or frames, and is shown without them. */
  | { kind: "withheld" };

/** What a document in a sealed frame takes for its origin. No such host can exist. */
export const sealedOrigin = "https://preview.invalid";

/** What preview.allowOrigins takes. */
const originPattern = /^(?=.{1,256}$)(https?|wss?):\/\/[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:\d{1,5})?$/;
const maxOrigins = 64;

/** Reads a message from the document served at `origin`. Any of its scripts can have made it up. */
export function readFrameMessage(data: unknown, origin: string): FrameMessage | undefined {
  const { type, url: text, blocked } = Object(data) as Record<string, unknown>;
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return undefined;
  const address = url.pathname + url.search + url.hash;
  if (type === "hbcode.html.open") {
    return url.origin === origin ? { kind: "local", address, pathname: url.pathname } : { kind: "web", url: url.href };
  }
  if (type === "hbcode.html.withheld") return { kind: "withheld" };
  if (type !== "hbcode.html.ready" || url.origin !== origin) return undefined;
  const named = Array.isArray(blocked) ? blocked.slice(0, maxOrigins) : [];
  const others = named.filter((item) => typeof item === "string" && item !== origin && originPattern.test(item));
  return { kind: "ready", address, blocked: others };
}
