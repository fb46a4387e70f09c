import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { readCatalog } from "../../mcp/catalog/catalog-file.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import { rateSchema } from "../../setup/config/world.js";
import type { Ask } from "./ask.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, entry, guessMark } from "./draft.js";
import { assumedMetrics, sampledLatency, sampledMetrics } from "./metrics-section.js";
import { backgroundSection, findDeployment, platformSection } from "./platform-section.js";
import { findMentions } from "./rule-labels.js";
import { rulesSection } from "./rules-section.js";
import { targetSection } from "./target-section.js";
import { urgencySection } from "./urgency-section.js";

interface Draft {
  text: string;
  /** Why some of the files that were found are not in it. */
  problems: Problem[];
}

const HEADING = [
  "# yaml-language-server: $schema=node_modules/mcp-firedrill/schemas/firedrill.schema.json",
  comment("How mcp-firedrill tests your monitoring. Paths are relative to this file."),
  comment("What is marked as a guess earns no pass. Check it, and then remove the mark."),
  "format: 1",
];

/** No file or scrape shows these: that a feature left no trace doesn't show that the server lacks it. */
const UNSEEN = [
  "Uncomment what is true of the server. Scenarios that can't happen to it are then left out.",
  "features: { oauth: false, sessions: false, stdio: false }",
  "protocols: [2025-06-18]",
  "dependency_timeout: none  # By default it gives up on a dependency after 5s.",
  "dependency_errors: returned  # By default a tool raises when its dependency fails.",
].map((line) => comment(line));

/** The text of a firedrill.yaml for these files. */
export async function draftConfig(
  found: MonitoringFiles,
  scrape: { path: string; sample: Exposition } | undefined,
  ask: Ask,
): Promise<Draft> {
  const problems: Problem[] = [];
  const { ruleSet, ...rules } = rulesSection(found, problems);
  const mentions = findMentions(ruleSet);
  const routings = found.alertmanager.map((file) => ({
    file,
    routing: attemptInto(problems)(() => loadRouting(file)),
  }));
  const routed = routings.find(({ routing }) => routing);
  const catalog = found.catalogs.find((file) => attemptInto([])(() => readCatalog(file))?.manifest);

  const sampled = [...(scrape?.sample.keys() ?? [])];
  const target = await targetSection({ files: found.prometheus, selectors: mentions, sampled }, ask, problems);
  const leftOut = [...rules.leftOut, ...target.leftOut, ...(routed ? [] : found.alertmanager.slice(0, 1))];
  const deployment = findDeployment(found.deployments, target.job);
  const sections = [
    HEADING,
    rules.lines,
    routed
      ? [entry("alertmanager", routed.file, routings.length > 1 && `of ${found.alertmanager.join(", ")}`)]
      : untestedRoutes(found.alertmanager[0]),
    leftOut.length > 0
      ? [
          comment("Nothing passes while the chain lacks these. Put each in its place, or drop it if it isn't in use."),
          entry("left_out", leftOut),
        ]
      : [],
    target.lines,
    await platformSection(mentions, target.job, deployment, ask),
    [
      comment(
        "Your server's own tools, in place of the default fake's. `mcp-firedrill snapshot URL` writes this file.",
      ),
      catalog ? entry("server", catalog, "this is the server that the rules watch") : comment("server: manifest.yaml"),
    ],
    await trafficSection(scrape?.sample, ask),
    backgroundSection(deployment, scrape !== undefined),
    UNSEEN,
    await urgencySection(
      ruleSet.rules.filter(({ kind }) => kind === "alert"),
      routed?.routing,
      ask,
    ),
    scrape ? [comment("A real scrape: the truth about names, labels and buckets."), entry("sample", scrape.path)] : [],
    scrape
      ? await sampledMetrics(scrape.sample, mentions, ask)
      : ruleSet.sources.length > 0
        ? await assumedMetrics(mentions, ask)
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
    ...guessMark(rate.isGuess, "  "),
    entry("rate", rate.value, rate.isGuess && "tool calls, as 2/s or 30/m", "  "),
    entry("latency", `${latency ?? 80}ms`, !latency && "a typical call's", "  "),
  ];
}
