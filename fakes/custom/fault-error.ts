import { InputError, type Place } from "../../src/base/problem.js";

/** A user's fault threw, or returned what cannot be carried out. */
export class FaultError extends InputError {
  constructor(
    readonly fault: string,
    readonly place: Place,
    override readonly cause: unknown,
  ) {
    super({ ...place, message: `the fault "${fault}" threw: ${messageOf(cause)}`, next: whereThrown(cause) });
  }
}

export function messageOf(thrown: unknown): string {
  return String((thrown as Error | undefined)?.message ?? thrown).split("\n", 1)[0]!;
}

const PACKAGE = new URL("../..", import.meta.url).pathname;

/** The innermost frame of the user's own code. A syntax error has its place before its message. */
export function whereThrown(thrown: unknown): string | undefined {
  const places = String((thrown as Error | undefined)?.stack).match(
    /(?<=^|^ {4}at (?:.*\()?)(?:file:\/)?\/[^()\n]+:\d+/gm,
  );
  const isOurs = (place: string): boolean =>
    ["/node_modules/", `${PACKAGE}fakes/`, `${PACKAGE}src/`].some((part) => place.includes(part));
  const place = places?.find((one) => !isOurs(one));
  return place && `See ${place.replace(/^file:\/\//, "")}.`;
}
