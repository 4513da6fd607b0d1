// Where the latest tapped notice leads. When iOS has to start the app for a tap, it opens the first screen whatever the
// worker asks for, and the page hears no message. So the worker also leaves the target where the page will look.

const cacheName = "homebase.tapped";
const key = "/tapped";
/** Time enough to start. An older target would surprise someone who opens the app for another reason. */
const freshMs = 60_000;

interface Tap {
  href: string;
  at: number;
}

export async function storeTarget(href: string): Promise<void> {
  const tap: Tap = { href, at: Date.now() };
  const cache = await caches.open(cacheName);
  await cache.put(key, new Response(JSON.stringify(tap)));
}

/** Returns the target to the first tab that asks. */
export async function takeTarget(): Promise<string | undefined> {
  const stored = await caches.match(key, { cacheName });
  if (!stored) return undefined;
  const { href, at } = (await stored.json()) as Tap;
  const first = await (await caches.open(cacheName)).delete(key);
  return first && Date.now() - at < freshMs ? href : undefined;
}
