// Mutants of the reference monitoring as files, and whether `fix` gets them back to a pass.

import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument, stringify } from "yaml";
import { formatDuration } from "../dist/src/base/duration.js";
import { memo } from "../dist/src/base/memo.js";
import { shippedPath } from "../dist/src/base/package-root.js";
import { advise } from "../dist/src/check/fix/advise.js";
import { guardRuns } from "../dist/src/check/fix/guards.js";
import { loadMutant } from "../dist/src/check/mutate/mutant.js";
import { routeMutations } from "../dist/src/check/mutate/routes.js";
import { ruleMutations } from "../dist/src/check/mutate/rules.js";
import { loadMonitoring } from "../dist/src/check/run/monitoring.js";
import { prepareRuns } from "../dist/src/check/run/prepare.js";
import { formatMatcher } from "../dist/src/prometheus/promql/matchers.js";
import { RecorderPool } from "../dist/src/record/pool.js";
import { referenceConfig } from "../dist/src/setup/config/load.js";

/** The valid mutants, in an order that the seed decides. */
export function shuffledMutants(seed) {
  const original = loadMonitoring(referenceConfig(), []);
  const rank = ({ target, change, place }) =>
    createHash("sha256").update([seed, target, change, place.line].join()).digest("hex");
  return [...ruleMutations(original), ...routeMutations(original)]
    .filter((mutation) => typeof loadMutant(mutation, original) !== "string")
    .sort((a, b) => rank(a).localeCompare(rank(b)));
}

/** Gives the path of its firedrill.yaml. */
export function writeMutant({ apply }, folder) {
  cpSync(shippedPath("monitoring"), folder, { recursive: true });
  const { ruleSet, routing } = apply();
  for (const { file } of ruleSet.sources) {
    const groups = ruleSet.groups.filter(({ node }) => node.file === file).map(groupOf);
    writeFileSync(
      file.replace(shippedPath("monitoring"), folder),
      stringify({ groups }, { aliasDuplicateObjects: false, lineWidth: 0 }),
    );
  }
  const file = join(folder, "alertmanager.yml");
  const document = parseDocument(readFileSync(file, "utf8"));
  document.set("route", routeOf(routing.root));
  document.set(
    "inhibit_rules",
    routing.inhibitions.map(({ source, target, equal }) => ({
      source_matchers: source.map(formatMatcher),
      target_matchers: target.map(formatMatcher),
      equal,
    })),
  );
  writeFileSync(file, String(document));
  return join(folder, "firedrill.yaml");
}

const timer = (ms) => (ms ? formatDuration(ms) : undefined);

const groupOf = ({ name, interval, rules }) => ({
  name,
  interval: timer(interval),
  rules: rules.map((rule) => ({
    [rule.kind]: rule.name,
    expr: rule.text,
    for: timer(rule.holdFor),
    keep_firing_for: timer(rule.keepFiringFor),
    labels: Object.keys(rule.labels).length > 0 ? rule.labels : undefined,
    annotations: rule.kind === "alert" ? rule.annotations : undefined,
  })),
});

function routeOf(route) {
  const own = (field, show) =>
    String(route[field]) === String(route.parent?.[field]) ? undefined : show(route[field]);
  return {
    receiver: route.receiver,
    matchers: route.parent && route.matchers.map(formatMatcher),
    continue: route.continues || undefined,
    group_by: own("groupBy", (names) => names),
    group_wait: own("groupWait", timer),
    group_interval: own("groupInterval", timer),
    repeat_interval: own("repeatInterval", timer),
    routes: route.routes.length > 0 ? route.routes.map(routeOf) : undefined,
  };
}

/** Each set-up is recorded once, for all mutants. */
export function sharedRecorder() {
  const pool = new RecorderPool();
  const known = new Map();
  return {
    record: (setup, cache) => memo(() => pool.record(setup, cache), known)(JSON.stringify(setup)),
    close: () => pool.close(),
  };
}

/** `survived` if no scenario fails to begin with. Given `scenarios`, only those are played, and nothing else guards. */
export async function restore(config, record, scenarios) {
  const prepared = await prepareRuns({ config, scenarios });
  const guards = scenarios ? [] : guardRuns(prepared.config, prepared.runs, 1);
  const { first, final, changes } = await advise(prepared, { guards, record });
  const statuses = ({ standing }) =>
    [...standing]
      .filter(([{ plan }]) => prepared.runs.some((run) => run.plan === plan))
      .map(([, { status }]) => status);
  if (!statuses(first).includes("fail")) return { outcome: "survived", changes };
  return { outcome: statuses(final).every((status) => status === "pass") ? "restored" : "open", changes };
}
