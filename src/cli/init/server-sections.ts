// The keys of a new firedrill.yaml that describe one server.

import { attemptInto } from "../../base/attempt.js";
import { readCatalog } from "../../mcp/catalog/catalog-file.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { rateSchema } from "../../setup/config/world.js";
import { type Ask, confirm } from "./ask.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, entry, guessMark } from "./draft.js";
import { assumedMetrics, sampledLatency, sampledMetrics } from "./metrics-section.js";
import { backgroundSection, findDeployment, platformSection } from "./platform-section.js";
import { findMentions } from "./rule-labels.js";
import { type Rates, rateText } from "./running/rates.js";
import type { GivenSample } from "./scrape.js";
import { isNamedAfter, isOfOthers } from "./servers.js";
import type { TargetSection } from "./target-section.js";
import { urgencySection } from "./urgency-section.js";

export interface ServerClues {
  job: string;
  sample: GivenSample | undefined;
  target: TargetSection;
  /** The other jobs that are, or may be, servers. */
  others?: string[];
  /** What a running stack showed. `isWhole` says that the rates are of this server, and of all of it. */
  labels?: Labels;
  isDiscovered?: boolean;
  rates?: (Rates & { isWhole: boolean }) | undefined;
}

interface Shared {
  found: MonitoringFiles;
  ruleSet: RuleSet;
  routing: RoutingConfig | undefined;
}

/** No file or scrape shows these: that a feature left no trace doesn't show that the server lacks it. */
function unseenSection(isDiscovered: boolean | undefined): string[] {
  const lacks = "oauth: false, sessions: false, stdio: false";
  return [
    comment("Uncomment what is true of the server. Scenarios that can't happen to it are then left out."),
    isDiscovered
      ? `features: { discovery: true }${comment(`You may add ${lacks}`, "  ")}`
      : comment(`features: { ${lacks} }`),
    comment("protocols: [2025-06-18]"),
    comment("dependency_timeout: none  # By default it gives up on a dependency after 5s."),
    comment("dependency_errors: returned  # By default a tool raises when its dependency fails."),
  ];
}

export async function serverSections(
  server: ServerClues,
  { found, ruleSet, routing }: Shared,
  ask: Ask,
): Promise<string[][]> {
  const { job, sample, others = [], rates } = server;
  const mentions = findMentions(ruleSet).filter((selector) => !isOfOthers(selector, job, others));
  const isOurs = (text: string): boolean => others.length === 0 || isNamedAfter(text, job, [job, ...others]);
  const catalog = found.catalogs.filter(isOurs).find((file) => attemptInto([])(() => readCatalog(file))?.manifest);
  const deployment = findDeployment(found.deployments, job, isOurs);
  const isAbout = (rule: Rule): boolean => {
    const read = scrapedSelectors(ruleSet, rule);
    return read.length === 0 || !read.every(({ selector }) => isOfOthers(selector, job, others));
  };
  const alerts = ruleSet.rules.filter((rule) => rule.kind === "alert" && isAbout(rule));
  const checks = rates?.isWhole ? rates.background : undefined;
  return [
    await platformSection(mentions, job, deployment, ask),
    [
      comment(
        "Your server's own tools, in place of the default fake's. `mcp-firedrill snapshot URL` writes this file.",
      ),
      catalog ? entry("server", catalog, "this is the server that the rules watch") : comment("server: manifest.yaml"),
    ],
    await trafficSection(server, ask),
    checks
      ? [
          comment(
            `The health checks and scrapes that each replica got in the last ${rates!.window}, by ${checks.family}.`,
          ),
          entry("background", `${Math.ceil(checks.rate)}/m`),
        ]
      : backgroundSection(deployment, sample !== undefined),
    unseenSection(server.isDiscovered),
    await urgencySection(alerts, routing, ask, server.labels ?? (others.length > 0 ? { job } : {})),
    sample ? [comment("A real scrape: the truth about names, labels and buckets."), entry("sample", sample.path)] : [],
    sample
      ? await sampledMetrics(sample.sample, mentions, ask)
      : ruleSet.sources.length > 0
        ? await assumedMetrics(mentions, ask)
        : [],
  ];
}

async function trafficSection({ sample, rates }: ServerClues, ask: Ask): Promise<string[]> {
  const latency = sample && sampledLatency(sample.sample);
  return [
    comment("The healthy load. Thresholds on counts and on latency depend on it."),
    "traffic:",
    ...((rates && (await measuredRate(rates, ask))) ?? (await askedRate(ask))),
    entry("latency", `${latency ?? 80}ms`, !latency && "a typical call's", "  "),
  ];
}

/** The figure is measured, and that it is one of tool calls is a guess until the family's meaning is known. */
async function measuredRate(
  { calls, window, isWhole }: NonNullable<ServerClues["rates"]>,
  ask: Ask,
): Promise<string[] | undefined> {
  if (!calls) return undefined;
  const rate = rateText(calls.rate);
  const text = `${calls.family} rose by ${rate} in the last ${window}. Is that the server's rate of tool calls?`;
  const { isYes, isGuess } = await confirm(ask, { text, guess: true, needsTyping: true });
  if (!isYes) return undefined;
  return [
    ...guessMark(isGuess, "  "),
    `${entry("rate", rate, false, "  ")}${comment(`The mean of the last ${window}.`, "  ")}`,
    ...(isWhole ? [entry("counted_by", calls.family, isGuess && "that it counts each tool call once", "  ")] : []),
  ];
}

async function askedRate(ask: Ask): Promise<string[]> {
  const check = (answer: string): string | undefined => rateSchema.safeParse(answer).error?.issues[0]?.message;
  const rate = await ask({ text: "How many tool calls does the server get when it is well?", guess: "2/s", check });
  return [
    ...guessMark(rate.isGuess, "  "),
    entry("rate", rate.value, rate.isGuess && "tool calls, as 2/s or 30/m", "  "),
  ];
}
