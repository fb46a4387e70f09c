import { InputError, type Problem } from "./problem.js";

/** Runs one step of reading, and gives undefined if its input is bad. */
export type TryStep = <T>(step: () => T) => T | undefined;

/** Keeps each step's problems instead of throwing them, so that one hides no other. */
export function attemptInto(problems: Problem[]): TryStep {
  return (step) => {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
      return undefined;
    }
  };
}

/** For work whose failure, whatever its cause, means the same as no result. */
export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
