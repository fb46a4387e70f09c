import { orNothing } from "./attempt.js";

/** The value of a JSON text, or undefined if the text isn't JSON. */
export function jsonOrNothing(text: string): unknown {
  return orNothing(() => JSON.parse(text));
}
