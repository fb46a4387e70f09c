// The way to close a gap: what the reference monitoring really does with the same recording.

import { SECOND } from "../../base/duration.js";
import type { Exporter } from "../../model/metrics/family.js";
import type { Config } from "../../setup/config/config.js";
import { referenceConfig } from "../../setup/config/load.js";
import type { Expectation, Told } from "../../setup/scenario/plan.js";
import type { Remedy } from "../judge/result.js";
import { listed, roughly } from "../judge/ruling.js";
import { Examiner } from "./examiner.js";
import { loadMonitoring } from "./monitoring.js";
import type { Subject } from "./subject.js";

const SOURCES: Record<Exporter, string> = {
  monitor: "`monitor`",
  server: "the server wrapper",
  agent: "the client wrapper",
  gateway: "the gateway's metrics",
};

export type FindRemedy = (subject: Subject, told: Expectation & Told) => Promise<Remedy | undefined>;

/** The reference rules run at the team's intervals, and against the team's deadline. */
export function remedies({ major, intervals }: Config): FindRemedy {
  let examiner: Examiner | undefined;
  return async (subject, { kind, urgency, owner, within, place }) => {
    examiner ??= new Examiner(loadMonitoring({ ...referenceConfig(major), intervals }, []));
    const plan = { ...subject.plan, expect: [{ kind, urgency, owner, within, place }] };
    const { judgement } = await examiner.examine({ ...subject, plan });
    const met = judgement.rulings.find(({ expectation, status }) => expectation && status === "pass");
    if (!met) return undefined;
    const { ruleSet, scope } = examiner.monitoring;
    const rule = ruleSet.rules[met.episodes![0]!.rule]!;
    const needs = scope.inputs[rule.index]!.flatMap(({ families }) =>
      families.filter(({ name }) => name !== "up").map(({ exporter }) => SOURCES[exporter]),
    );
    const means = listed([...needs, `the reference rule ${rule.name}`]);
    const message = `with ${means}, ${urgency === "page" ? "paged" : "a ticket"} in ${roughly(met.after!)}`;
    return { message, alert: rule.name, place: rule.node.placeOf(["alert"]), after: met.after! / SECOND };
  };
}
