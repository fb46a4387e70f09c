// The plan that a drill shows before it asks.

import { basename } from "node:path";
import { FAULTS } from "../../../fakes/faults/all.js";
import type { TimedFault } from "../../../fakes/timeline.js";
import { counted } from "../../base/counted.js";
import { formatDuration } from "../../base/duration.js";
import { listed } from "../../base/words.js";
import type { CaveatReason } from "../../check/judge/caveat.js";
import { resourceIndicator } from "../../mcp/probe/target.js";
import { isLoopback } from "../../mcp/protocol/real/listen.js";
import { formatMatcher, matchesAll } from "../../prometheus/promql/matchers.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import { whyDeliveryIsUnseen, whySilenceIsNoProof, whyUnobservable } from "../../real/drill/caveats.js";
import type { DrillProposal } from "../../real/drill/drill.js";
import type { Preflight } from "../../real/drill/preflight.js";
import { possibleReceivers } from "../../real/drill/receivers.js";
import { alertsIn, candidatesFor, urgentIn } from "../../real/drill/stack-rules.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import { describeCaveat } from "../words/caveats.js";

/** Lines under headings. It holds no argument, query string or header. */
export type Briefing = Record<string, string[]>;

/** `origin` is where the proxy listens, if it does. */
export function drillBriefing({ preflight, objection }: DrillProposal, origin: string | undefined): Briefing {
  return { ...planSections(preflight, origin), ...(objection && { Now: [`${objection}, so it cannot start yet.`] }) };
}

function planSections(preflight: Preflight, origin: string | undefined): Briefing {
  const { plan, faults, obstacles } = preflight.drillPlan;
  const Drill = [`${plan.name}, on ${plan.protocol}`, ...(plan.about ? [plan.about] : [])];
  if (obstacles.length > 0) return { Drill, Unknown: [...obstacles, "So nothing will be done."] };
  const sections = {
    Drill: [...Drill, `It takes up to ${formatDuration(plan.duration)}.`],
    Proxy: proxyLines(preflight, origin),
    Faults: faults.length > 0 ? faults.flatMap(faultLines) : ["None."],
    Limits: faults.length > 0 ? limitLines(preflight) : [],
    Traffic: [trafficLine(preflight)],
    Alerts: alertLines(preflight),
    Paging: pagingLines(preflight),
    Aborts: abortLines(preflight),
    Unknown: [...new Set(plan.expect.flatMap((expectation) => unknownLines(preflight, expectation)))],
  };
  return Object.fromEntries(Object.entries(sections).filter(([, lines]) => lines.length > 0));
}

function proxyLines({ options: { target, dependency, listen } }: Preflight, origin: string | undefined): string[] {
  const url = dependency ?? target.url;
  if (url === undefined) return [`This process's stdin and stdout, before ${basename(target.command![0]!)}`];
  return [
    `${origin ?? `--listen ${listen}`}, before ${dependency ? "the dependency " : ""}${resourceIndicator(url)}`,
    ...(origin && !isLoopback(origin) ? ["Whoever can reach that address can reach the upstream through it."] : []),
    "Only traffic that you send through it meets a fault. Send it back to the upstream before this process ends.",
  ];
}

function faultLines({ name, at, until, flap, scope, options }: TimedFault): string[] {
  const { tool = options.tool, ...rest } = scope;
  const details = Object.entries({ tool, ...rest }).flatMap(([key, value]) => (value ? `${key} ${value}` : []));
  if (flap) details.push(`on for ${formatDuration(flap.on)} and off for ${formatDuration(flap.off)}`);
  const when = `${name}, from ${formatDuration(at)} for ${formatDuration(until - at)}`;
  return [[when, ...details].join(", "), `  ${FAULTS.get(name)!.about}`];
}

function limitLines({ options: { radius, dependency }, roles, drillPlan }: Preflight): string[] {
  const { share = 1, clients, tools, includeWrites } = radius;
  const writes = roles.definition.tools!.map(({ name }) => name).filter((name) => !roles.readOnly.has(name));
  const what = dependency ? "Requests other than GET, HEAD and OPTIONS" : `Calls to ${listed(writes)}`;
  const fate = includeWrites
    ? "are NOT spared: a client that retries may repeat a write."
    : "may be refused, but are never held or altered.";
  return [
    [
      `Faults meet ${share < 1 ? `${Number((share * 100).toPrecision(6))}% of the` : "all"} requests`,
      ...(clients ? [`from ${listed(clients, Infinity)}`] : []),
      ...(tools ? [`to ${listed(tools, Infinity)}`] : []),
      ...(dependency ? ["to the dependency, whichever tool makes them"] : []),
    ]
      .join(" ")
      .concat("."),
    ...drillPlan.faults.flatMap(({ name }) => {
      const { exposes } = FAULTS.get(name)!;
      return exposes
        ? `${name} ${exposes}${clients ? "." : ", so without --client it meets only probes and the drill."}`
        : [];
    }),
    ...(dependency || writes.length > 0 ? [`${what} can change data. They ${fate}`] : []),
  ];
}

function trafficLine({ drillPlan: { calls, rate }, options }: Preflight): string {
  const tools = listed(
    calls.map(({ tool }) => tool),
    Infinity,
  );
  const what = calls.length > 0 ? `calls ${tools}` : "only lists the tools, as none is marked read-only (see --call)";
  const when = options.dependency || options.target.command ? "" : ", less what others send";
  return `The drill ${what}: in its probe${rate > 0 ? `, and ${Number(rate.toPrecision(3))} times a second${when}` : ""}.`;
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

function unknownLines(preflight: Preflight, expectation: Expectation): string[] {
  const line = (lead: string, why: CaveatReason | undefined): string[] =>
    why ? [`${lead}: ${describeCaveat(why)}.`] : [];
  if (expectation.kind === "quiet") return line("quiet", whySilenceIsNoProof(preflight));
  if (expectation.kind !== "told") {
    const lead = expectation.kind === "status" ? "status, if it differs" : expectation.kind;
    return line(lead, whyUnobservable(preflight, expectation));
  }
  const name = `${expectation.urgency} ${expectation.owner}`;
  return [
    ...line(`${name}, if no alert fires`, whySilenceIsNoProof(preflight, expectation)),
    ...line(`${name}, if one does`, whyDeliveryIsUnseen(preflight, expectation)),
    ...(expectation.urgency === "ticket" ? line("no page", whySilenceIsNoProof(preflight)) : []),
  ];
}
