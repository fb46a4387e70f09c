// The `page` and `ticket` of a new firedrill.yaml.

import { formatDuration } from "../../base/duration.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { matchReceivers } from "../../prometheus/routing/tree.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { DEFAULT_POLICIES } from "../../setup/config/policy.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import type { Ask } from "./ask.js";
import { comment, entry } from "./draft.js";
import { mostFrequent } from "./rule-labels.js";

const LABELS = ["severity", "priority", "urgency", "level"];

const WORDS = {
  page: /^(page|paging|critical|crit|fatal|emergency|urgent|high|major|(p|sev|s)-?[01])$/i,
  ticket: /^(ticket|warning|warn|notify|error|medium|minor|(p|sev|s)-?[23])$/i,
};

const PAGERS = /pagerduty|opsgenie|victorops|pushover|incidentio/;

/** `target` has the labels that the alerts are taken to keep from the server's series. */
export async function urgencySection(
  alerts: Rule[],
  routing: RoutingConfig | undefined,
  ask: Ask,
  target: Labels,
): Promise<string[]> {
  const label = LABELS.find((name) => alerts.some(({ labels }) => labels[name])) ?? "severity";
  const used = [...new Set(alerts.map(({ labels }) => labels[label] ?? ""))].filter(
    (value) => value && !value.includes("{{"),
  );
  const lines = [
    comment("Which alerts wake someone, which can wait, and how long each may take from the start of a fault."),
  ];
  for (const urgency of ["page", "ticket"] as const) {
    const usual = DEFAULT_POLICIES[urgency].labels.severity;
    const likely = used.filter((value) => WORDS[urgency].test(value));
    const isPlain =
      likely.every((value) => usual.includes(value)) &&
      used.every((value) => /^(info|none)$/.test(value) || WORDS.page.test(value) || WORDS.ticket.test(value));
    const guess = (likely.length > 0 ? likely : usual).join(" ");
    const answer = isPlain
      ? { value: guess, isGuess: false }
      : await ask({ text: `Which values of ${label} mean a ${urgency}? The rules use: ${used.join(", ")}.`, guess });
    const values = answer.value.split(/[\s,]+/);
    const urgent = alerts.filter(({ labels }) => values.includes(labels[label] ?? ""));
    lines.push(
      `${urgency}:`,
      entry("labels", { [label]: values }, answer.isGuess && `the rules use ${used.join(", ")}`, "  "),
      entry("within", formatDuration(DEFAULT_POLICIES[urgency].within), false, "  "),
      ...(routing ? [await receiverLine(urgency, urgent, routing, ask, target)] : []),
    );
  }
  return lines;
}

async function receiverLine(
  urgency: Urgency,
  alerts: Rule[],
  routing: RoutingConfig,
  ask: Ask,
  target: Labels,
): Promise<string> {
  const { receivers } = routing;
  const ours = { service: `service-${urgency}`, workflow: `workflow-${urgency}` };
  if (receivers.has(ours.service) && receivers.has(ours.workflow)) return entry("receiver", ours, false, "  ");

  const choices = [...receivers.keys()];
  const isPager = (name: string): boolean =>
    /page|on-?call/i.test(name) || receivers.get(name)!.integrations.some(({ kind }) => PAGERS.test(kind));
  const suits = (name: string): boolean => isPager(name) === (urgency === "page");
  const routed = alerts.flatMap(({ name, labels }) =>
    matchReceivers(routing, { ...target, ...labels, alertname: name }),
  );
  // Where pages go today is no proof of where they should, so a pager that gets none is still the better guess.
  const guess =
    mostFrequent(routed.filter(suits)) ??
    (urgency === "page" ? choices.find(isPager) : undefined) ??
    mostFrequent(routed) ??
    routing.root.receiver;
  const service = await ask({ text: `Which receiver should get a ${urgency} about the server?`, guess, choices });
  const workflow = await ask({ text: `And a ${urgency} about the agents that use it?`, guess: service.value, choices });
  const receiver =
    service.value === workflow.value ? service.value : { service: service.value, workflow: workflow.value };
  return entry("receiver", receiver, service.isGuess && "for two owners, write { service: A, workflow: B }", "  ");
}
