// For a check that is unknown: the one answer or experiment that would settle it.
import type { Caveat } from "../../check/judge/caveat.js";
import type { RuleScope } from "../../check/rules/scope.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { nativeHistogramSentences } from "../findings.js";
import type { Detail } from "../result.js";
import { UNTRIED_WORDS } from "../words/untried.js";
import { placeInExpr } from "./why-silent.js";

const CONFIRM = "Check it, correct it if need be, and remove `guess: true`.";
const CALIBRATE = "Or measure it: mcp-firedrill calibrate URL --metrics URL";

export function explainCaveat({ reason }: Caveat, ruleSet: RuleSet, scope: RuleScope): Detail[] {
  switch (reason.kind) {
    case "native_histogram": {
      const { rule, selector } = scope.needNative.get(ruleSet.rules[reason.rule]!)!;
      const [message, next] = nativeHistogramSentences(reason.alert, selector.name!);
      return [{ ...placeInExpr(rule, selector), message, next }];
    }
    case "missing_input": {
      const otherwise = reason.isOfTarget
        ? "If no fault moves it, list it under `unrelated`."
        : "If it has no series, list it under `absent`.";
      const next = `If it tells of this server, declare it under \`metrics\` in firedrill.yaml. ${otherwise}`;
      return [{ ...reason.place, message: "this metric is not declared, so no fault changes it in a run", next }];
    }
    case "needs_absence": {
      const next =
        "If it has none, list it under `absent` in firedrill.yaml. Otherwise declare it under `metrics`, with its `constant` and `target`, or under `platform`.";
      return [{ ...reason.place, message: "a series of this could keep the alert from firing", next }];
    }
    case "platform_unknown": {
      const example = reason.selector.startsWith("probe_")
        ? "blackbox: { job: JOB }"
        : "kubernetes: { deployment: NAME }";
      const next = `If it is, add \`platform: { ${example} }\` to firedrill.yaml. If not, add \`platform: none\`.`;
      return [{ ...reason.place, message: "this may follow the server's replicas", next }];
    }
    case "probe_unknown": {
      const next = "Name blackbox_exporter under `exporters`, and run this with --backend live.";
      return [{ ...reason.place, message: "in a run, this shows only whether a replica is up", next }];
    }
    case "guess": {
      if (reason.guess.about === "left_out")
        return [
          {
            ...reason.guess.place,
            message: "these files are not tested",
            next: "Mend each, name it in firedrill.yaml, and take it off this list.",
          },
        ];
      const isUnborn = reason.guess.about === "unborn";
      const byHand = isUnborn ? "Make a few calls, one of which fails, and save the scrape again." : CONFIRM;
      const next = ["family", "unborn", "job"].includes(reason.guess.about) ? `${byHand} ${CALIBRATE}` : byHand;
      return [
        { ...reason.guess.place, message: isUnborn ? "no scrape confirms this" : "nobody has confirmed this", next },
      ];
    }
    case "untried": {
      const { option } = UNTRIED_WORDS[reason.failure];
      const byHand = `correct the declaration if need be, and take ${reason.failure} off this list.`;
      const next = option ? `Run \`mcp-firedrill calibrate\` with ${option}. Or ${byHand}` : `Cause one, ${byHand}`;
      return [{ ...reason.place, message: "calibration did not cause this failure", next }];
    }
    case "stack":
      return [reason.problem.problem];
    default:
      return [];
  }
}
