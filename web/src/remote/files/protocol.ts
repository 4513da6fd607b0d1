/** What a page and the service worker say to each other. A worker may be older than the page, so it decides little. */

/** A file's URL is this, its tab's id, a slash and its own id. Both are random, so it tells a relay nothing. */
export const urlPrefix = "/sealed/";

/** A tab holds this lock until it is gone. */
export const tabLock = (tabId: string) => `homebase.files.tab.${tabId}`;

/** Goes to every tab, with a port on which the file's owner answers with a Head. */
export interface FetchRequest {
  path: string;
  range: string | null;
  /** The worker holds it until the response has ended, or the worker has. */
  lock: string;
}

export type Head = { status: number; headers: Record<string, string> };

/** The answer to each "pull" that follows the head. */
export type Piece = Uint8Array<ArrayBuffer> | "end" | "failed";

/** Any message keeps the worker awake. This one also has it take charge of a page that was loaded without it. */
export const claim = "claim";
