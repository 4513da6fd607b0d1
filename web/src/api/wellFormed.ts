/**
 * Replaces half a surrogate pair, wherever it is in a request. A field can hold one after a paste or a deletion within an
 * emoji, and since UTF-8 cannot express it, the whole request would be refused.
 */
export function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)]));
}
