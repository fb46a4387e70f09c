import { nameCharacter, ODD_CHARACTER } from "./odd-characters.js";

/** A spot in a user's file. Lines and columns count from 1; `length` is how many carets to draw. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
  length?: number;
}

export interface Problem extends Partial<Place> {
  message: string;
  /** What the user can do about it. */
  next?: string | undefined;
}

export function formatPlace({ file, line, column }: Partial<Place>): string {
  return [file, line, line === undefined ? undefined : column].filter((part) => part !== undefined).join(":");
}

export function formatProblem(problem: Problem): string {
  const place = problem.file === undefined ? "" : `${formatPlace(problem)}: `;
  return `${place}${problem.message}${problem.next ? `\n  ${problem.next}` : ""}`;
}

/** Bad input or usage: shown without a stack trace, with exit code 2. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: Problem[];

  /** One from a worker thread, or from another copy of this package, has lost its class. */
  // biome-ignore-start lint/complexity/noThisInStatic: subclasses inherit this, and keep the usual test
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (!Object.is(this, InputError)) return Function.prototype[Symbol.hasInstance].call(this, value);
    const { name, problems } = (value ?? {}) as Partial<InputError>;
    return name === "InputError" && Array.isArray(problems);
  }
  // biome-ignore-end lint/complexity/noThisInStatic: above

  constructor(problems: Problem | Problem[]) {
    const all = [problems].flat().map(withOddCharacterNamed);
    super(all.map(formatProblem).join("\n"));
    this.problems = all;
  }
}

/** A value that is refused for such a character looks right when it is quoted back. */
function withOddCharacterNamed(problem: Problem): Problem {
  const [odd] = ODD_CHARACTER.exec(problem.message) ?? [];
  if (odd === undefined || problem.message.includes("(U+")) return problem;
  return { ...problem, message: `${problem.message}, which holds ${nameCharacter(odd)}` };
}
