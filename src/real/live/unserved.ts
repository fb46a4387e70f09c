import { URGENCIES } from "../../check/judge/alerts.js";
import type { Caveat } from "../../check/judge/caveat.js";
import { crossInhibitions, rulesMixing } from "../../check/rules/other-servers.js";
import { mayHave } from "../../check/run/candidates.js";
import { guessedEverything } from "../../check/run/config-caveats.js";
import type { Monitoring } from "../../check/run/monitoring.js";
/** The live backend plays once, at one rate, and its targets serve only the declared families. */
export function unservedCaveats({ config, scope, routing, ruleSet }: Monitoring): Caveat[] {
  const reason = { kind: "not_served" } as const;
  if (config.metrics.pipeline !== "scraped") return [{ about: "run", reason }];
  const guess = config.guesses.find(({ about }) => about === "traffic");
  const caveats = guess ? guessedEverything({ kind: "guess", guess }) : [];
  for (const other of config.others) {
    const rules = rulesMixing(other, scope, ruleSet).map(({ index }) => index);
    const alone = { kind: "other_servers" } as const;
    if (routing && crossInhibitions(config, other, ruleSet, routing).length > 0)
      caveats.push({ about: "alert", reason: alone });
    if (rules.length > 0) caveats.push({ about: "alert", rules, reason: alone });
  }
  for (const rule of scope.alerts) {
    const kinds = scope.inputs[rule.index]!.map(({ kind }) => kind);
    if (!kinds.some((kind) => kind === "undeclared" || kind === "unrelated" || kind === "platform")) continue;
    const isUrgent = URGENCIES.some((urgency) => mayHave(rule, urgency, config));
    const mayInhibit = !isUrgent && (routing?.inhibitions.length ?? 0) > 0;
    caveats.push({ about: "alert", rules: mayInhibit ? undefined : [rule.index], reason });
    if (kinds.includes("modelled") || kinds.includes("platform")) caveats.push({ about: "silence", reason });
  }
  return caveats;
}
