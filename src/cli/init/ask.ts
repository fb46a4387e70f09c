import type { Interface } from "node:readline/promises";
import { printable } from "../../base/printable.js";
import { InputError } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";

interface Question {
  text: string;
  guess: string;
  choices?: readonly string[];
  /** Enter leaves it a guess: for what the user must look up, where a careless yes would earn a false pass. */
  needsTyping?: boolean;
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

/** For the questions about one of several servers. */
export function askAbout(server: string, ask: Ask): Ask {
  return (question) => ask({ ...question, text: `${server}: ${question.text}` });
}

const UNSURE = "?";

export async function confirm(
  ask: Ask,
  question: Pick<Question, "text" | "needsTyping"> & { guess: boolean },
): Promise<{ isYes: boolean; isGuess: boolean }> {
  const { value, isGuess } = await ask({ ...question, guess: question.guess ? "yes" : "no", choices: YES_OR_NO });
  return { isYes: value === "yes", isGuess };
}

const YES_OR_NO = ["yes", "no"];

/** A question that several families raise is asked once. */
export function askOn(terminal: Interface): Ask {
  const closed = new AbortController();
  terminal.once("close", () => closed.abort());
  const answers = new Map<string, UserAnswer>();
  const put: Ask = async ({ text, guess, choices, needsTyping, check }) => {
    const offered = needsTyping ? UNSURE : guess;
    let prompt = `\n${text}${choices ? `\n  (${choices.join(", ")})` : ""}\n`;
    for (;;) {
      process.stderr.write(printable(prompt));
      const typed = await terminal.question(printable(`  [${offered}] `), { signal: closed.signal }).catch(() => {
        throw new InputError({
          message: "\nstopped, and nothing was written",
          next: "To take every guess, pass --yes.",
        });
      });
      const given = typed.trim() || offered;
      if (given === UNSURE) return { value: guess, isGuess: true };
      const value =
        choices === YES_OR_NO ? (choices.find((one) => one.startsWith(given.toLowerCase())) ?? given) : given;
      const objection = choices && !choices.includes(value) ? didYouMean(value, choices) : check?.(value);
      if (objection === undefined) return { value, isGuess: false };
      prompt = `  ${objection}\n`;
    }
  };
  return async (question) => {
    if (answers.size === 0)
      process.stderr.write(`Enter takes what is in brackets. ${UNSURE} leaves it a guess, which earns no pass.\n`);
    const answer = answers.get(question.text) ?? (await put(question));
    answers.set(question.text, answer);
    return answer;
  };
}
