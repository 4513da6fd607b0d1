import type { KeyboardEvent } from "react";

/** Safari ends a composition before it reports the key that did, and gives that key this code. */
const composingKeyCode = 229;

/** Reports whether a key belongs to an input method, as the Enter that confirms a Japanese word does. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === composingKeyCode;
}
