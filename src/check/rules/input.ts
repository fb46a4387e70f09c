import type { Family } from "../../model/metrics/family.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Exclusion } from "./excluded.js";
import type { Typo } from "./typos.js";

/** What a selector that no rule produces is to us. */
export interface ClassifiedSelector {
  selector: Selector;
  /**
   * - `modelled`: we make its series, as the fault moves them. `misspelt` would be so but for its typo.
   * - `platform`: its series follow the replicas.
   * - `undeclared`, `unrelated`: its series go on as sampled. A fault may really move the first kind.
   * - `absent`: the user says that it has no series.
   * - `unmodelled`, `native`: it is about our server, and we make no series of it.
   * - `foreign`: it is about other things, and nothing is known of it.
   */
  kind:
    | "modelled"
    | "misspelt"
    | "platform"
    | "undeclared"
    | "unrelated"
    | "absent"
    | "unmodelled"
    | "native"
    | "foreign";
  families: Family[];
  typo?: Typo;
}

export interface RuleInput extends ClassifiedSelector {
  /** The rule whose expression holds the selector. */
  rule: Rule;
  /** It is `foreign` only because of this matcher. */
  exclusion?: Exclusion | undefined;
}
