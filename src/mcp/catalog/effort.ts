// Schemas come from servers, so no work on one may go on for ever.
import { createContext, Script } from "node:vm";
import { LIMITS } from "../../base/limits.js";

class TooHard extends Error {}

let stepsLeft = Number.POSITIVE_INFINITY;

export function spend(steps = 1): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new TooHard();
}

/** The result of `work`, or undefined if it takes too many steps or recurses without end. */
export function withinSteps<T>(work: () => T): T | undefined {
  const outer = stepsLeft;
  const allowed = Math.min(LIMITS.schemaSteps, outer);
  stepsLeft = allowed;
  try {
    return work();
  } catch (error) {
    if (error instanceof TooHard || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    stepsLeft = outer - (allowed - stepsLeft);
  }
}

let sandbox: { script: Script; context: { work?: () => unknown } } | undefined;

/** The result of `work`, or undefined if it takes too long. Only V8 can stop a regular expression that backtracks. */
function withinTime<T>(work: () => T): T | undefined {
  sandbox ??= { script: new Script("work()"), context: createContext({}) };
  sandbox.context.work = work;
  const before = stepsLeft;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: LIMITS.schemaMs }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    stepsLeft = before;
    return undefined;
  }
}

const MAY_RUN_AWAY = /"(pattern|patternProperties|uniqueItems|\$\w*[rR]ef)":|"format":"(?!date|time|uuid)/;

/** Bounds work on schemas, given as JSON text. The clock costs a thread, so only schemas that may need it get one. */
export function limitsFor(schemas: string): <T>(work: () => T) => T | undefined {
  return MAY_RUN_AWAY.test(schemas) ? (work) => withinTime(() => withinSteps(work)) : withinSteps;
}
