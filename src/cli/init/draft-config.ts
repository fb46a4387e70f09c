import type { Problem } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { type Ask, askAbout } from "./ask.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, entry, inline } from "./draft.js";
import { findMentions } from "./rule-labels.js";
import { type RulesSection, rulesSection } from "./rules-section.js";
import type { GivenSample } from "./scrape.js";
import { type ServerClues, serverSections } from "./server-sections.js";
import { isOfOthers, pairServers, serverNameOf } from "./servers.js";
import { targetSection } from "./target-section.js";

/** The rules and the servers, as the files or a running Prometheus have them. */
export interface Stack {
  rules: RulesSection;
  servers: ServerClues[];
  /** Those that the config names, and that are still to be written. */
  files: Source[];
}

export interface Routes {
  file: string;
  routing: RoutingConfig;
}

const HEADING = [
  "# yaml-language-server: $schema=node_modules/mcp-firedrill/schemas/firedrill.schema.json",
  comment("How mcp-firedrill tests your monitoring. Paths are relative to this file."),
  comment("A result that rests on a guess is unknown. Check each guess, and then remove its mark."),
  "format: 1",
];

const BASELINE = [
  comment("Known gaps, so that only what gets worse fails. `mcp-firedrill run --update-baseline` writes this file."),
  comment("baseline: firedrill.baseline.yaml"),
];

export async function stackInFiles(
  found: MonitoringFiles,
  given: { jobs: string[]; samples: GivenSample[] },
  ask: Ask,
  problems: Problem[],
): Promise<Stack> {
  const rules = rulesSection(found, problems);
  const mentions = findMentions(rules.ruleSet);
  const pairings = await pairServers(given.jobs, given.samples, found.prometheus, mentions, ask);
  const servers: ServerClues[] = [];
  for (const { job, isNamed, sample, others } of pairings) {
    // They share one Prometheus: the one that has the first.
    const files = [servers[0]?.target.file ?? found.prometheus].flat();
    const selectors = mentions.filter((selector) => job === undefined || !isOfOthers(selector, job, others));
    const clues = { files, selectors, sampled: [...(sample?.sample.keys() ?? [])], job, isNamed };
    const target = await targetSection(
      clues,
      pairings.length > 1 ? askAbout(job!, ask) : ask,
      servers[0] ? [] : problems,
    );
    servers.push({ job: target.job, sample, target, others: others.filter((other) => other !== target.job) });
  }
  return { rules, servers, files: [] };
}

/** The text of a firedrill.yaml. */
export async function draftConfig(
  found: MonitoringFiles,
  routed: Routes | undefined,
  { rules, servers }: Stack,
  ask: Ask,
): Promise<string> {
  const { target } = servers[0]!;
  const leftOut = [...rules.leftOut, ...target.leftOut, ...(routed ? [] : found.alertmanager.slice(0, 1))];
  const shared = { found, ruleSet: rules.ruleSet, routing: routed?.routing };
  const prometheusKey = (lines: string[]): string[] => (lines.length > 0 ? ["prometheus:", ...lines] : []);
  const heading =
    target.shared.length > 0
      ? [comment("Read for intervals, targets, relabelling and what it loads. `version` is 2 or 3.")]
      : [];
  const own: string[][] = [];
  if (servers.length === 1) {
    own.push([...heading, ...prometheusKey([...target.shared, ...target.own]), ...target.lines]);
    own.push(...(await serverSections(servers[0]!, shared, ask)));
  } else {
    own.push(
      [...heading, ...prometheusKey(target.shared)],
      [comment("Each server is tested while the others are healthy."), "servers:"],
    );
    for (const server of servers) {
      const others = [...new Set([...(server.others ?? []), ...servers.map(({ job }) => job)])].filter(
        (job) => job !== server.job,
      );
      const sections = await serverSections({ ...server, others }, shared, askAbout(server.job, ask));
      const text = joined([[...prometheusKey(server.target.own), ...server.target.lines], ...sections]);
      const lines = [`  ${inline(serverNameOf(server.job))}:`, text.trim().replace(/^(?=.)/gm, "    ")];
      if (server === servers[0]) own.at(-1)!.push(...lines);
      else own.push(lines);
    }
  }
  return joined([
    HEADING,
    rules.lines,
    routed
      ? [entry("alertmanager", routed.file, found.alertmanager.length > 1 && `of ${found.alertmanager.join(", ")}`)]
      : untestedRoutes(found.alertmanager[0]),
    leftOut.length > 0
      ? [
          comment(
            "No run passes while these files are listed. Move each to its own key, or remove it if it isn't in use.",
          ),
          entry("left_out", leftOut),
        ]
      : [],
    ...own,
    BASELINE,
  ]);
}

function joined(sections: string[][]): string {
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n").replace(/^\n/, "")}\n`)
    .join("\n");
}

function untestedRoutes(broken: string | undefined): string[] {
  const why = broken ? "This file doesn't load. Until it is back" : "No Alertmanager config was found. Without one";
  return [
    comment(`${why}, an alert counts when it fires, and routes are not tested.`),
    comment(entry("alertmanager", broken ?? "alertmanager.yml")),
  ];
}
