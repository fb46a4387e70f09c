import { spend } from "../effort.js";
import { asserted, denied, integerRange, type Solution, type Solve, solveAny, solveEach } from "./answer.js";
import { all, among, FALSE, type Formula, not, type Op, ofType, property, TRUE } from "./formula.js";
import { holds } from "./holds.js";

type Rule = Pick<Op<"properties">, "keys" | "of">;

/** The object with only the keys that the facts force on it. */
export function solveObject(facts: Formula[], solve: Solve): Solution {
  spend(facts.length);
  const { min, max } = integerRange(facts);
  const broken = denied(facts, "property");
  const present = new Set([...asserted(facts, "required"), ...broken].map(({ key }) => key));
  const absent = denied(facts, "required").map(({ key }) => key);
  if (Math.max(min, present.size) > max || absent.some((key) => present.has(key))) return "none";

  const rules = asserted(facts, "properties");
  const demands = new Map<string, Formula[]>([...present].map((key) => [key, []]));
  for (const { key, of } of asserted(facts, "property")) demands.get(key)?.push(of);
  for (const { key, of } of broken) demands.get(key)!.push(not(of));
  for (const [key, parts] of demands) parts.push(...rules.filter(({ keys }) => holds(keys, key)).map(({ of }) => of));
  const values = solveEach([...demands.values()].map((parts) => solve(all(parts))));
  if (values === "none") return values;

  const [toBreak] = denied(facts, "properties");
  if (toBreak || present.size < min) {
    const rule = toBreak ?? { keys: not(among([...present])), of: FALSE };
    const rest = facts.filter((fact) => !toBreak || fact !== not(toBreak));
    const known = new Set([...present, ...asserted(facts, "property").map(({ key }) => key), ...absent]);
    const breakAt = (key: string): Solution => solveObject([...rest, not(property(key, rule.of))], solve);
    const breakAtNewKey = (): Solution => {
      const names = all([ofType("string"), rule.keys, not(among([...known]))]);
      const key = present.size < max ? newKey(names, not(rule.of), rules, solve) : "none";
      const answer = typeof key === "object" ? breakAt(key.value as string) : key;
      // That this key failed proves nothing of the others.
      return answer === "none" && key !== "none" ? "unknown" : answer;
    };
    const candidates = [...known].filter((key) => holds(rule.keys, key) !== false);
    return solveAny([...candidates.map((key) => () => breakAt(key)), breakAtNewKey], (attempt) => attempt());
  }
  if (values === "unknown") return values;
  return { value: Object.fromEntries([...present].map((key, index) => [key, values.value[index]])) };
}

/** A name that can have such a value, trying each combination of the rules that may apply to it. */
function newKey(name: Formula, value: Formula, [rule, ...rules]: Rule[], solve: Solve): Solution {
  if (solve(value) === "none") return "none";
  const answer = solve(name);
  if (!rule || answer === "none") return answer;
  const outside = { keys: not(rule.keys), of: TRUE };
  return solveAny([rule, outside], ({ keys, of }) => newKey(all([name, keys]), all([value, of]), rules, solve));
}
