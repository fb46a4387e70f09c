import type { Place } from "../../base/problem.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Splice, YamlText } from "./yaml-text.js";

/** What an edit does. `from` and `to` are as they are typed. */
export type EditKind =
  | { kind: "new_rule"; alert: string; summary: string; assumesBuckets?: string | undefined }
  | { kind: "replace"; target: string; from: string; to: string }
  | { kind: "expression"; target: string; from: string; to: string; holdFor?: string }
  | { kind: "add" | "remove"; target: string; what: string }
  | { kind: "new_route"; matchers: string[]; receiver: string }
  | { kind: "new_inhibition"; source: string; target: string }
  | { kind: "swap_sides" | "remove_inhibition"; target: string }
  | { kind: "load"; file: string };

/** One change to one file. Finding a place costs a parse, so that waits until the edit is made. */
export interface Edit {
  does: EditKind;
  /** Tells it from others that do the same, and stays the same while other edits are made. */
  key: string;
  place(): Place;
  /** Throws a CannotEdit. */
  splices(file: YamlText): Splice[];
  /** The same with a longer `for`, in case it is too eager alone. */
  calmer?(): Edit[];
  /** The same with a shorter `for`, in case the alert is also too slow. */
  sooner?(): Edit[];
  /** A quicker way to the rules that it gives. */
  preview?(): RuleSet;
  /** The names of the alerts that it changes. A `recast` one means something else now, and so must prove its use. */
  alters?: { alerts: string[]; isRecast: boolean; assumesSlip?: boolean };
}
