import type { Interface } from "node:readline/promises";
import { printable } from "../../base/printable.js";
import { InputError } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";

interface Question {
  text: string;
  guess: string;
  choices?: readonly string[];
  /** What is wrong with an answer, if anything. */
  check?(answer: string): string | undefined;
}

export interface UserAnswer {
  value: string;
  /** Nobody has confirmed it, so the file must say so. */
  isGuess: boolean;
}

export type Ask = (question: Question) => Promise<UserAnswer>;

export const askNobody: Ask = async ({ guess }) => ({ value: guess, isGuess: true });

export function askOn(terminal: Interface): Ask {
  const closed = new AbortController();
  terminal.once("close", () => closed.abort());
  return async ({ text, guess, choices, check }) => {
    let prompt = `\n${text}${choices ? `\n  (${choices.join(", ")})` : ""}\n`;
    for (;;) {
      process.stderr.write(printable(prompt));
      const typed = await terminal.question(printable(`  [${guess}] `), { signal: closed.signal }).catch(() => {
        throw new InputError({
          message: "\nstopped, and nothing was written",
          next: "To take every guess, pass --yes.",
        });
      });
      const value = typed.trim() || guess;
      const objection = choices && !choices.includes(value) ? didYouMean(value, choices) : check?.(value);
      if (objection === undefined) return { value, isGuess: false };
      prompt = `  ${objection}\n`;
    }
  };
}
