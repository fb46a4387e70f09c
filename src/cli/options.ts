import { InputError } from "../input/problem.js";

export function wholeNumber(flag: string, text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InputError({ message: `${flag} cannot be "${text}"`, next: "Give a whole number of at most 9 digits." });
}
