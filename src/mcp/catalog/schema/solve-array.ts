import { spend } from "../effort.js";
import { asserted, denied, integerRange, type Solution, type Solve, solveAny, solveEach } from "./answer.js";
import { all, among, type Formula, item, not, UNIQUE } from "./formula.js";

/** The shortest array that the facts allow. */
export function solveArray(facts: Formula[], solve: Solve): Solution {
  const { min, max } = integerRange(facts);
  const [fixed, broken, rules] = [asserted(facts, "item"), denied(facts, "item"), asserted(facts, "items")];
  const mustRepeat = facts.includes(not(UNIQUE));
  const length = Math.max(min, mustRepeat ? 2 : 0, ...broken.map(({ index }) => index + 1));
  if (length > max) return "none";

  // From here on, every position is under the same rules.
  const uniform = Math.max(
    0,
    ...[...fixed, ...broken].map(({ index }) => index + 1),
    ...[...rules, ...denied(facts, "items")].map(({ from }) => from),
  );
  const demandAt = (position: number): Formula =>
    all([
      ...fixed.filter(({ index }) => index === position).map(({ of }) => of),
      ...broken.filter(({ index }) => index === position).map(({ of }) => not(of)),
      ...rules.filter(({ from }) => from <= position).map(({ of }) => of),
    ]);
  const head = solveEach(positions(0, Math.min(length, uniform + 1)).map((position) => solve(demandAt(position))));
  if (head === "none") return head;

  const [toBreak] = denied(facts, "items");
  if (toBreak) {
    const rest = facts.filter((fact) => fact !== not(toBreak));
    const breakAt = (position: number): Solution => solveArray([...rest, not(item(position, toBreak.of))], solve);
    return solveAny(positions(toBreak.from, uniform + 1), breakAt);
  }
  if (head === "unknown") return head;
  if (facts.includes(UNIQUE)) return distinct(positions(0, length).map(demandAt), solve);
  return { value: positions(0, length).map((position) => head.value[Math.min(position, uniform)]) };
}

function positions(from: number, to: number): number[] {
  spend(to - from);
  return Array.from({ length: to - from }, (_, offset) => from + offset);
}

/** Choosing greedily can fail where another order wouldn't, so a failure proves nothing. */
function distinct(demands: Formula[], solve: Solve): Solution {
  const value: unknown[] = [];
  for (const demand of demands) {
    spend(value.length);
    const answer = solve(all([demand, not(among([...value]))]));
    if (typeof answer === "string") return "unknown";
    value.push(answer.value);
  }
  return { value };
}
