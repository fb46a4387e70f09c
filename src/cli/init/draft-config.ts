import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { readCatalog } from "../../mcp/catalog/catalog-file.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import { inspectRules } from "../../prometheus/rules/load.js";
import type { Exposition, SampledFamily } from "../../prometheus/scrape/exposition.js";
import { rateSchema } from "../../setup/config/world.js";
import type { Ask } from "./ask.js";
import { assumedMetrics } from "./assumed-section.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, entry, GUESS, inline } from "./draft.js";
import { sampledLatency, sampledMetrics } from "./metrics-section.js";
import { targetSection } from "./target-section.js";
import { urgencySection } from "./urgency-section.js";

interface Draft {
  text: string;
  /** Why some of the files that were found are not in it. */
  problems: Problem[];
}

const HEADING = [
  "# yaml-language-server: $schema=node_modules/mcp-firedrill/schemas/firedrill.schema.json",
  comment(
    `How mcp-firedrill tests your monitoring. Paths are relative to this file. Check each line marked ${GUESS.slice(0, -1)}.`,
  ),
  "format: 1",
];

/** The text of a firedrill.yaml for these files. */
export async function draftConfig(
  found: MonitoringFiles,
  scrape: { path: string; sample: Exposition } | undefined,
  ask: Ask,
): Promise<Draft> {
  const problems: Problem[] = [];
  // With no rules at all, ours would be tested in their place. So a lone template stays, and `run` says how to render it.
  const ruleFiles = found.rules.length > 0 ? found.rules : found.templates;
  const templates = found.templates.filter((file) => !ruleFiles.includes(file));
  if (templates.length > 0) problems.push(...inspectRules(templates, 3).problems);
  const { ruleSet } = inspectRules(ruleFiles, 3);
  const selectors = ruleSet.rules
    .flatMap(({ expr }) => findSelectors(expr).map(({ selector }) => selector))
    .filter((selector) => findProducers(ruleSet, selector).length === 0);
  const routings = found.alertmanager.map((file) => ({
    file,
    routing: attemptInto(problems)(() => loadRouting(file)),
  }));
  const routed = routings.find(({ routing }) => routing);
  const catalog = found.catalogs.find((file) => attemptInto([])(() => readCatalog(file))?.manifest);

  const read = new Set(selectors.flatMap(({ name = "" }) => [name, name.replace(/_(bucket|sum|count)$/, "")]));
  const isRead = ({ name }: SampledFamily): boolean => read.has(name);
  const sections = [
    HEADING,
    ruleFiles.length > 0
      ? ["rules:", ...ruleFiles.map((file) => `  - ${inline(file)}`)]
      : [
          comment("No rule files were found. Until you name yours, the reference rules are tested."),
          comment("rules: [alerts/*.yml]"),
        ],
    templates.map((file) =>
      comment(`Render the chart of ${file} with helm template, and add the result to the rules.`),
    ),
    routed
      ? [entry("alertmanager", routed.file, routings.length > 1 && `of ${found.alertmanager.join(", ")}`)]
      : untestedRoutes(found.alertmanager[0]),
    await targetSection(found.prometheus, selectors, ask, problems),
    [
      comment(
        "Your server's own tools, in place of the default fake's. `mcp-firedrill snapshot URL` writes this file.",
      ),
      catalog ? entry("server", catalog, "this is the server that the rules watch") : comment("server: manifest.yaml"),
    ],
    await trafficSection(scrape?.sample, ask),
    await urgencySection(
      ruleSet.rules.filter(({ kind }) => kind === "alert"),
      routed?.routing,
      ask,
    ),
    scrape ? [comment("A real scrape: the truth about names, labels and buckets."), entry("sample", scrape.path)] : [],
    scrape
      ? await sampledMetrics(scrape.sample, isRead, ask)
      : ruleFiles.length > 0
        ? await assumedMetrics(selectors, ask)
        : [],
    [
      comment(
        "Known gaps, so that only what gets worse fails. `mcp-firedrill run --update-baseline` writes this file.",
      ),
      comment("baseline: firedrill.baseline.yaml"),
    ],
  ];
  const text = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
  return { text, problems };
}

function untestedRoutes(broken: string | undefined): string[] {
  const why = broken ? "This file doesn't load. Until it is back" : "No Alertmanager config was found. Without one";
  return [
    comment(`${why}, an alert counts when it fires, and routes are not tested.`),
    comment(entry("alertmanager", broken ?? "alertmanager.yml")),
  ];
}

async function trafficSection(sample: Exposition | undefined, ask: Ask): Promise<string[]> {
  const check = (answer: string): string | undefined => rateSchema.safeParse(answer).error?.issues[0]?.message;
  const rate = await ask({ text: "How many tool calls does the server get when it is well?", guess: "2/s", check });
  const latency = sample && sampledLatency(sample);
  return [
    comment("The healthy load. Thresholds on counts and on latency depend on it."),
    "traffic:",
    entry("rate", rate.value, rate.isGuess && "tool calls, as 2/s or 30/m", "  "),
    entry("latency", `${latency ?? 80}ms`, !latency && "a typical call's", "  "),
  ];
}
