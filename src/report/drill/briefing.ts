// The plan that a drill shows before it asks.

import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TimedFault } from "../../../fakes/timeline.js";
import { definitionOf } from "../../../fakes/timeline.js";
import { counted } from "../../base/counted.js";
import { formatDuration } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { listed } from "../../base/words.js";
import type { CaveatReason } from "../../check/judge/caveat.js";
import { resourceIndicator } from "../../mcp/probe/target.js";
import { isLoopback } from "../../mcp/protocol/real/listen.js";
import { formatMatcher, matchesAll } from "../../prometheus/promql/matchers.js";
import { whyDeliveryIsUnseen, whySilenceIsNoProof, whyUnobservable } from "../../real/drill/caveats.js";
import { type DrillProposal, isPlayable, type NotStarted } from "../../real/drill/drill.js";
import { isInFrontOfServer } from "../../real/drill/options.js";
import type { Preflight } from "../../real/drill/preflight.js";
import type { DrillProxy } from "../../real/drill/proxy.js";
import { possibleReceivers } from "../../real/drill/receivers.js";
import { alertsIn, candidatesFor, urgentIn } from "../../real/drill/stack-rules.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import { describeCaveat } from "../words/caveats.js";

/** Lines under headings. It holds no argument, query string or header. */
export type Briefing = Record<string, string[]>;

type Origins = Pick<DrillProxy, "origin" | "dependencyOrigin">;

/** The proxy is absent in a dry run. */
export function drillBriefing({ entries, objection }: DrillProposal, proxy: Origins = {}): Briefing {
  const each = entries.map((entry) => planSections(entry, proxy));
  const sections = each.length === 1 ? each[0] : gameDaySections(each, entries.filter(isPlayable));
  return { ...sections, ...(objection && { Now: [`${objection}, so it cannot start yet.`] }) };
}

/** What all the scenarios have in common is said once. */
function gameDaySections(each: Briefing[], playable: Preflight[]): Briefing {
  const played = each.filter(({ Proxy: lines }) => lines);
  const isCommon = (heading: string, line: string): boolean =>
    heading === "Paging"
      ? played.every(({ Paging }) => isDeepStrictEqual(Paging, played[0]!.Paging))
      : ["Proxy", "Limits", "Traffic", "Alerts", "Aborts"].includes(heading) &&
        played.every((one) => one[heading]?.includes(line));
  const filtered = (sections: Briefing, common: boolean): [string, string[]][] =>
    Object.entries(sections)
      .map(([heading, lines]): [string, string[]] => [
        heading,
        lines.filter((line) => isCommon(heading, line) === common),
      ])
      .filter(([, lines]) => lines.length > 0);
  const own = each.map((sections, i) => [
    `${i + 1}.`,
    (sections.Proxy ? filtered(sections, false) : Object.entries(sections)).flatMap(([heading, lines]) =>
      lines.map((line, n) => (heading === "Drill" ? line : (n === 0 ? heading : "").padEnd(9) + line)),
    ),
  ]);
  const total = playable.reduce((sum, { drillPlan }) => sum + drillPlan.plan.duration, 0);
  return {
    "Game day": [
      `${playable.length} of ${counted(each.length, "scenario")} can be drilled, one after another, in up to ${formatDuration(total)}.`,
      "Between them it also waits for health, and for their alerts to end. Any abort ends them all.",
    ],
    ...Object.fromEntries(own),
    ...Object.fromEntries(filtered(played[0] ?? {}, true)),
  };
}

function planSections(preflight: Preflight | NotStarted, proxy: Origins): Briefing {
  if (!("drillPlan" in preflight))
    return { Drill: [preflight.scenario.name], Unknown: [...preflight.obstacles, "So nothing will be done."] };
  const { plan, faults, obstacles, liftsEarly } = preflight.drillPlan;
  const Drill = [`${plan.name}, on ${plan.protocol}`, ...(plan.about ? [plan.about] : [])];
  if (obstacles.length > 0) return { Drill, Unknown: [...obstacles, "So nothing will be done."] };
  const { run } = preflight.prediction;
  const sections = {
    Drill: [
      ...Drill,
      `It takes up to ${formatDuration(plan.duration)}.`,
      ...(run ? [`In \`run\`, its result is ${run.status}.`] : []),
    ],
    Proxy: proxyLines(preflight, proxy),
    Faults:
      faults.length > 0
        ? [
            ...faults.flatMap(faultLines),
            ...(liftsEarly ? ["They lift early, once the page has come or its deadline has passed."] : []),
          ]
        : ["None."],
    Limits: faults.length > 0 ? limitLines(preflight) : [],
    Traffic: [trafficLine(preflight)],
    Alerts: alertLines(preflight),
    Paging: pagingLines(preflight),
    Aborts: abortLines(preflight),
    Unknown: [...new Set(plan.expect.flatMap((expectation) => unknownLines(preflight, expectation)))],
    Untested: [...new Set(plan.expect.flatMap((expectation) => untestedLines(preflight, expectation)))],
  };
  return Object.fromEntries(Object.entries(sections).filter(([, lines]) => lines.length > 0));
}

function proxyLines({ options }: Preflight, { origin, dependencyOrigin }: Origins): string[] {
  const { target, dependency, listen, dependencyListen } = options;
  const url = isInFrontOfServer(options) ? target.url : dependency;
  if (url === undefined) return [`This process's stdin and stdout, in front of ${basename(target.command![0]!)}`];
  const isOpen = [origin, dependencyOrigin].some((one) => one && !isLoopback(one));
  return [
    `${origin ?? `--listen ${listen}`}, in front of ${isInFrontOfServer(options) ? "" : "the dependency "}${resourceIndicator(url)}`,
    ...(dependencyListen === undefined
      ? []
      : [
          `${dependencyOrigin ?? `--dependency-listen ${dependencyListen}`}, in front of the dependency ${resourceIndicator(dependency!)}`,
        ]),
    ...(isOpen ? ["Whoever can reach that address can reach the upstream through it."] : []),
    "Only traffic that you send through it meets a fault. Send it back to the upstream before this process ends.",
  ];
}

function faultLines(fault: TimedFault): string[] {
  const { name, at, until, flap, scope, options } = fault;
  const { about, spoils } = definitionOf(fault);
  const { tool = options.tool, ...rest } = scope;
  const details = Object.entries({ tool, ...rest }).flatMap(([key, value]) => (value ? `${key} ${value}` : []));
  if (flap) details.push(`on for ${formatDuration(flap.on)} and off for ${formatDuration(flap.off)}`);
  const when = `${name}, from ${formatDuration(at)} for ${formatDuration(until - at)}`;
  return [
    [when, ...details].join(", "),
    `  ${about}`,
    ...(spoils ? [`  The proxy spoils ${spoils}, but never in a write, and the server refuses by itself.`] : []),
  ];
}

function limitLines({ options: { radius }, roles, drillPlan }: Preflight): string[] {
  const layers = drillPlan.plan.disturbances.map(({ layer }) => layer);
  const [dependency, server] = [layers.includes("dependency"), layers.some((layer) => layer !== "dependency")];
  const { share = 1, clients, tools, includeWrites } = radius;
  const writes = roles.definition.tools!.map(({ name }) => name).filter((name) => !roles.readOnly.has(name));
  const changing = [
    ...(server && writes.length > 0 ? [`Calls to ${listed(writes)}`] : []),
    ...(dependency ? ["Requests other than GET, HEAD and OPTIONS"] : []),
  ];
  const fate = includeWrites
    ? "are NOT spared: a client that retries may repeat a write."
    : "may be refused, but are never held or altered.";
  return [
    [
      `Faults meet ${share < 1 ? `${Number((share * 100).toPrecision(6))}% of the` : "all"} requests`,
      ...(clients ? [`from ${listed(clients, Infinity)}`] : []),
      ...(tools ? [`to ${listed(tools, Infinity)}`] : []),
      ...(dependency ? [`${server ? "to the server and " : ""}to the dependency, whichever tool makes them`] : []),
    ]
      .join(" ")
      .concat("."),
    ...drillPlan.faults.flatMap((fault) => {
      const { name, exposes } = definitionOf(fault);
      return exposes
        ? `${name} ${exposes}${clients ? "." : ", so without --client it meets only probes and the drill."}`
        : [];
    }),
    ...changing.map((what) => `${what} can change data. They ${fate}`),
  ];
}

function trafficLine({ drillPlan: { calls, rate }, options }: Preflight): string {
  const tools = listed(
    calls.map(({ tool }) => tool),
    Infinity,
  );
  const what = calls.length > 0 ? `calls ${tools}` : "only lists the tools, as none is marked read-only (see --call)";
  const when = !isInFrontOfServer(options) || options.target.command ? "" : ", minus the requests that others send";
  return `The drill ${what}. It does so in each probe${rate > 0 ? `, and ${Number(rate.toPrecision(3))} times a second${when}` : ""}.`;
}

function alertLines({ options: { match }, rules, drillPlan, silences }: Preflight): string[] {
  const told = drillPlan.plan.expect.filter((expectation) => expectation.kind === "told");
  const wanted = told.map((one) => {
    const names = listed(
      candidatesFor(one, rules).map(({ name }) => name),
      8,
    );
    const expected = `${one.urgency} ${one.owner} within ${formatDuration(one.within)}`;
    return `${expected}: ${names ? `any of ${names}` : "no loaded rule can do that"}`.replace(/any of (\S+)$/, "$1");
  });
  const silenced = silences.flatMap(({ id, createdBy, endsAt, matchers }) => {
    const names = alertsIn(rules).flatMap(({ name, known }) => (matchesAll(matchers, known) ? name : []));
    return names.length > 0 ? `Silence ${id}, by ${createdBy}, covers ${listed(names)} until ${endsAt}.` : [];
  });
  const watched = counted(alertsIn(rules).length, "rule");
  return [
    match.length > 0
      ? `Alerts with ${match.map(formatMatcher).join(", ")} count, from ${watched}.`
      : `Every alert of ${watched} counts, whatever server it is about. On a shared stack, add --match.`,
    ...wanted,
    ...silenced,
  ];
}

function pagingLines({ options, routing, rules }: Preflight): string[] {
  if (!routing) return ["UNKNOWN, without --alertmanager. Whoever gets these alerts will really be paged."];
  const loud = options.silence ? urgentIn(rules).filter(({ loses }) => loses.length > 0) : alertsIn(rules);
  const reached = loud.flatMap(({ name, known }) =>
    possibleReceivers(routing, known).map((receiver) => ({ receiver, name })),
  );
  const lines = [...groupBy(reached, ({ receiver }) => receiver)].map(([receiver, alerts]) => {
    const kinds = routing.receivers.get(receiver)!.integrations.map(({ kind }) => kind.replace(/_configs$/, ""));
    return `  ${receiver} (${listed(kinds, Infinity) || "no integration"}): ${listed(
      alerts.map(({ name }) => name),
      8,
    )}`;
  });
  if (!options.silence) return ["These receivers can REALLY be notified. To prevent that, add --silence.", ...lines];
  return [
    `Nobody, for alerts with ${options.match.map(formatMatcher).join(", ")}: a silence covers ALL of them until the drill ends, and expires by itself.`,
    "An alert without those labels still goes out, so all faults lift as soon as one is pending.",
    ...(lines.length > 0 ? ["These rules can leave one out, and REALLY notify:", ...lines] : []),
  ];
}

function abortLines({ options, drillPlan: { plan } }: Preflight): string[] {
  const wantsPage = plan.expect.some((one) => one.kind === "told" && one.urgency === "page");
  return [
    `All faults lift on Ctrl-C, when ${wantsPage ? "a page about something else" : "any page"} fires, when the upstream itself fails, and when the alerts cannot be read.`,
    ...options.abortIf.map((query) => `Also when this has a result: ${query}`),
  ];
}

function line(lead: string, why: CaveatReason | undefined): string[] {
  return why ? [`${lead}: ${describeCaveat(why)}.`] : [];
}

function untestedLines(preflight: Preflight, expectation: Expectation): string[] {
  const lead = expectation.kind === "status" ? "status, if it isn't as expected" : expectation.kind;
  return line(lead, whyUnobservable(preflight, expectation));
}

function unknownLines(preflight: Preflight, expectation: Expectation): string[] {
  if (expectation.kind === "quiet") return line("quiet", whySilenceIsNoProof(preflight));
  if (expectation.kind !== "told") return [];
  const name = `${expectation.urgency} ${expectation.owner}`;
  return [
    ...line(`${name}, if no alert fires`, whySilenceIsNoProof(preflight, expectation)),
    ...line(`${name}, if one does`, whyDeliveryIsUnseen(preflight, expectation)),
    ...(expectation.urgency === "ticket" ? line("no page", whySilenceIsNoProof(preflight)) : []),
  ];
}
