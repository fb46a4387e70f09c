import type { Formula, Op } from "./formula.js";

/** A value that fits, a proof that there is none, or neither. */
export type Solution<T = unknown> = { value: T } | "none" | "unknown";
export type Solve = (formula: Formula) => Solution;

/** The first value among some options. There is none only if each option has none. */
export function solveAny<T, V>(options: Iterable<T>, attempt: (option: T) => Solution<V>): Solution<V> {
  let answer: Solution<V> = "none";
  for (const option of options) {
    const result = attempt(option);
    if (typeof result === "object") return result;
    if (result === "unknown") answer = result;
  }
  return answer;
}

/** A value for every part, in order. */
export function solveEach(answers: Solution[]): Solution<unknown[]> {
  if (answers.includes("none")) return "none";
  return answers.includes("unknown") ? "unknown" : { value: answers.map((part) => (part as { value: unknown }).value) };
}

/** The atoms of one kind that must hold. */
export function asserted<Name extends Formula["op"]>(facts: Formula[], op: Name): Op<Name>[] {
  return facts.filter((fact) => fact.op === op) as Op<Name>[];
}

/** The atoms of one kind that must not hold. */
export function denied<Name extends Formula["op"]>(facts: Formula[], op: Name): Op<Name>[] {
  return facts.flatMap((fact) => (fact.op === "not" && fact.of.op === op ? [fact.of as Op<Name>] : []));
}

export interface Limit {
  isMin: boolean;
  limit: number;
  isExclusive: boolean;
}

export function collectLimits(facts: Formula[]): Limit[] {
  const flip = ({ isMin, limit, isExclusive }: Limit): Limit => ({ isMin: !isMin, limit, isExclusive: !isExclusive });
  return [...asserted(facts, "bound"), ...denied(facts, "bound").map(flip)];
}

/** The least and the greatest whole number within the bounds. */
export function integerRange(facts: Formula[], least = 0): { min: number; max: number } {
  const range = { min: least, max: Number.POSITIVE_INFINITY };
  for (const { isMin, limit, isExclusive } of collectLimits(facts)) {
    if (isMin) range.min = Math.max(range.min, isExclusive ? Math.floor(limit) + 1 : Math.ceil(limit));
    else range.max = Math.min(range.max, isExclusive ? Math.ceil(limit) - 1 : Math.floor(limit));
  }
  return range;
}
