// Inhibitions that are the wrong way round. A run shows one only if a ticket happens to fire before a page.

import type { Problem } from "../../base/problem.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import type { Config } from "../../setup/config/config.js";
import type { Urgency } from "../../setup/scenario/plan.js";

export function reversedInhibitionProblems(config: Config, { inhibitions }: RoutingConfig): Problem[] {
  const takes = (matchers: Matcher[], urgency: Urgency): boolean =>
    Object.entries(config[urgency].labels).every(([name, values]) =>
      values.some((value) => matchers.every((one) => one.name !== name || one.test(value))),
    );
  // A source that names its alert, such as one for maintenance, is meant.
  return inhibitions
    .filter(({ source }) => takes(source, "ticket") && !takes(source, "page"))
    .filter(({ source }) => !source.some(({ name, op }) => name === "alertname" && !op.startsWith("!")))
    .filter(({ target }) => takes(target, "page") && !takes(target, "ticket"))
    .map(({ place }) => ({
      ...place,
      message: "this inhibition lets a ticket hold back a page",
      next: "Swap its source and its target.",
    }));
}
