// Finds a value that fits a formula, or proves that none does. An example is a value of one schema, and a witness is
// a value of one schema and not of another, so both come from here.
import { spend } from "../effort.js";
import { asserted, type Solution, type Solve, solveAny } from "./answer.js";
import { all, type Formula, jsonType, not, TYPES, type Type, typeFamily } from "./formula.js";
import { holds } from "./holds.js";
import { solveArray } from "./solve-array.js";
import { solveNumber } from "./solve-number.js";
import { solveObject } from "./solve-object.js";
import { solveString } from "./solve-string.js";

/** One line of search, for a value of one type. */
interface Branch {
  type: Type;
  /** Atoms, and negated atoms. */
  facts: Formula[];
  /** Disjunctions for which no option has been chosen yet. */
  open: { whole: Formula; options: Formula[] }[];
  assumed: Set<Formula>;
}

/** A solver remembers its answers. Drop it if it throws. */
export function newSolver(): Solve {
  const answers = new Map<Formula, Solution>();
  const inProgress = new Map<Formula, { wasNeeded: boolean }>();
  const failed: Formula[] = [];
  const solve: Solve = (formula) => {
    spend();
    const known = answers.get(formula);
    if (known) return known;
    // The smallest value that fits never holds another that fits, so within itself a goal can count as hopeless.
    const outer = inProgress.get(formula);
    if (outer) {
      outer.wasNeeded = true;
      return "none";
    }
    const goal = { wasNeeded: false };
    const failedBefore = failed.length;
    inProgress.set(formula, goal);
    const answer = solveAny(TYPES, (type) => search({ type, facts: [], open: [], assumed: new Set() }, formula, solve));
    inProgress.delete(formula);
    if (goal.wasNeeded && answer !== "none")
      for (const doubtful of failed.splice(failedBefore)) answers.delete(doubtful);
    if (answer === "none") failed.push(formula);
    answers.set(formula, answer);
    return answer;
  };
  return solve;
}

/** Builds a candidate from the facts alone, and splits only on the narrowest disjunction that it misses. */
function search(branch: Branch, formula: Formula, solve: Solve): Solution {
  if (!assume(branch, formula)) return "none";
  const { type, facts, assumed } = branch;
  spend(branch.open.length);
  const choices = branch.open
    .map(({ whole, options }) => ({ whole, options: options.filter((option) => !assumed.has(not(option))) }))
    .sort((a, b) => a.options.length - b.options.length);
  const isForced = choices.length > 0 && choices[0]!.options.length < 2;
  const answer = isForced ? "unknown" : candidateFor(branch, solve);
  if (answer === "none") return answer;
  const missed = choices.find(({ whole }) => answer === "unknown" || holds(whole, answer.value) !== true);
  if (!missed) return answer;
  const open = branch.open.filter(({ whole }) => whole !== missed.whole);
  return solveAny(missed.options, (option) => {
    spend(assumed.size);
    return search({ type, facts: [...facts], open: [...open], assumed: new Set(assumed) }, option, solve);
  });
}

/** Adds a formula to a branch. False if that is plainly a contradiction. */
function assume(branch: Branch, formula: Formula): boolean {
  spend();
  if (branch.assumed.has(formula)) return true;
  if (formula.negation && branch.assumed.has(formula.negation)) return false;
  branch.assumed.add(formula);
  const isAsserted = formula.op !== "not";
  const body = formula.op === "not" ? formula.of : formula;
  if (body.op === "later") return assume(branch, isAsserted ? body.get() : not(body.get()));
  if (body.op === "type") return body.types.includes(branch.type) === isAsserted;
  if ("on" in body && body.on !== typeFamily(branch.type)) return isAsserted;
  if (body.op === "all" || body.op === "any") {
    const parts = isAsserted ? body.parts : body.parts.map(not);
    if ((body.op === "all") === isAsserted) return parts.every((part) => assume(branch, part));
    branch.open.push({ whole: formula, options: parts });
    return parts.length > 0;
  }
  if (body.op !== "opaque") branch.facts.push(formula);
  return true;
}

function candidateFor({ type, facts, open }: Branch, solve: Solve): Solution {
  spend(facts.length);
  const few = type === "null" ? [null] : type === "boolean" ? [true, false] : asserted(facts, "enum")[0]?.values;
  if (few) {
    const whole = all([...facts, ...open.map((disjunction) => disjunction.whole)]);
    return solveAny(few, (value) => (jsonType(value) === type && holds(whole, value) !== false ? { value } : "none"));
  }
  const answer = build(type, facts, solve);
  return typeof answer === "object" && facts.some((fact) => holds(fact, answer.value) === false) ? "unknown" : answer;
}

function build(type: Type, facts: Formula[], solve: Solve): Solution {
  if (type === "string") return solveString(facts);
  if (type === "object") return solveObject(facts, solve);
  return type === "array" ? solveArray(facts, solve) : solveNumber(facts, type === "integer");
}
