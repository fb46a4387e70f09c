import { InputError, type Place } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";

/** A name that doesn't exist is bad input: a fault aimed at nothing would prove nothing. */
export function mustExist(kind: string, name: string, choices: Iterable<string>, place: Place): string {
  const all = [...choices];
  if (all.includes(name)) return name;
  throw new InputError({ ...place, message: `there is no ${kind} named "${name}"`, next: didYouMean(name, all) });
}

/** Replaces a role at the start of a name, as in `$required` or `$required_v2`, with the tool that has it. */
export function withRole(name: string, roles: Map<string, string>, place: Place): string {
  return name.replace(
    /^\$[a-z]+/,
    (role) => roles.get(mustExist("tool role in this catalog", role, roles.keys(), place))!,
  );
}
