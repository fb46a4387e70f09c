// The changes to an Alertmanager config. They are made to the config that Alertmanager would be given, however it is wrapped.

import { formatDuration } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import type { Inhibition, PlacedMatcher, Route, RoutingConfig } from "../../prometheus/routing/config.js";
import { describeInhibition, describeRoute } from "../../prometheus/routing/describe.js";
import { buildConfig } from "../../prometheus/routing/file/build.js";
import type { RawConfig, RawInhibition, RawRoute } from "../../prometheus/routing/file/document.js";
import { matcherLine } from "../../prometheus/routing/file/operator-resource.js";
import type { Monitoring } from "../run/monitoring.js";
import { DURATION_FACTOR, type Kind, type Mutation, negated } from "./mutation.js";

interface Edit {
  place: Place;
  change: string;
  /** The part of the config that changes, and its new values. */
  of: object;
  patch: object;
}

export function routeMutations({ ruleSet, routing, config }: Monitoring): Mutation[] {
  if (!routing) return [];
  const raw = routing.raw as RawConfig;
  const watched = [config.page, config.ticket].flatMap(({ receiver }) => Object.values(receiver));
  if (config.heartbeat) watched.push(config.heartbeat.receiver);
  const mutations = (kind: Kind, target: string, edits: Edit[]): Mutation[] =>
    edits.map((edit) => {
      const { place, change } = edit;
      return { kind, target, place, change, apply: () => ({ ruleSet, routing: rebuilt(routing, edit) }) };
    });
  // Routes to other teams matter only by what they take away from ours.
  const isOurs = (route: Route): boolean => watched.includes(route.receiver) || route.routes.some(isOurs);
  const below = (route: Route, own: RawRoute, parent?: RawRoute): Mutation[] => [
    ...mutations("route", describeRoute(route), [
      ...(parent ? selectionEdits(route, own, parent, isOurs(route)) : []),
      ...(isOurs(route) ? deliveryEdits(route, own, routing, watched) : []),
    ]),
    ...(isOurs(route) ? route.routes.flatMap((child, i) => below(child, own.routes![i]!, own)) : []),
  ];
  return [
    ...below(routing.root, raw.route!),
    ...routing.inhibitions.flatMap((inhibition, i) =>
      mutations("inhibition", describeInhibition(inhibition), inhibitionEdits(inhibition, raw.inhibit_rules![i]!, raw)),
    ),
  ];
}

/** The raw config knows its lines by its objects, so it is changed in place, and put back. */
function rebuilt({ file, raw }: RoutingConfig, { of, patch }: Edit): RoutingConfig {
  const before = { ...of };
  try {
    Object.assign(of, patch);
    return buildConfig(file, raw as RawConfig);
  } finally {
    for (const key of Object.keys(patch)) Reflect.deleteProperty(of, key);
    Object.assign(of, before);
  }
}

function matcherEdits(matchers: PlacedMatcher[], of: object, prefix = ""): Edit[] {
  const patchTo = (list: PlacedMatcher[]): object => ({
    [`${prefix}match`]: undefined,
    [`${prefix}match_re`]: undefined,
    [`${prefix}matchers`]: list.map(({ name, op, value }) =>
      matcherLine(JSON.stringify(name).replace(/^"(\w+)"$/, "$1"), op, value),
    ),
  });
  return matchers.flatMap((matcher, i) => {
    if (matcher.injected) return [];
    const [{ place }, typed] = [matcher, formatMatcher(matcher)];
    return [
      {
        place,
        of,
        change: `${typed} → ${formatMatcher(negated(matcher))}`,
        patch: patchTo(matchers.with(i, negated(matcher))),
      },
      { place, of, change: `drop ${typed}`, patch: patchTo(matchers.toSpliced(i, 1)) },
    ];
  });
}

/** Which alerts a route takes. */
function selectionEdits(route: Route, own: RawRoute, parent: RawRoute, isOurs: boolean): Edit[] {
  const edits = matcherEdits(route.matchers, own);
  if (!isOurs) return edits;
  const routes = parent.routes!.toSpliced(route.parent!.routes.indexOf(route), 1);
  edits.push({ place: route.place, of: parent, change: "drop this route", patch: { routes } });
  const isFollowed = route.parent!.routes.at(-1) !== route;
  // The operator makes every resource's own route continue.
  if (isFollowed && !route.matchers.some(({ injected }) => injected)) {
    const change = `${route.continues ? "drop" : "add"} continue: true`;
    edits.push({ place: route.placeOf("continue"), of: own, change, patch: { continue: !route.continues } });
  }
  return edits;
}

/** Whom a route tells, and when. */
function deliveryEdits(route: Route, own: RawRoute, { receivers }: RoutingConfig, watched: string[]): Edit[] {
  const edit = (key: keyof RawRoute, change: string, value: unknown): Edit => ({
    place: route.placeOf(key),
    of: own,
    change,
    patch: { [key]: value },
  });
  const other = [...watched, ...receivers.keys()].find((name) => name !== route.receiver && receivers.has(name));
  const timers = { group_wait: route.groupWait, group_interval: route.groupInterval };
  return [
    ...(own.receiver && other && !receivers.get(route.receiver)!.assumed
      ? [edit("receiver", `receiver: ${own.receiver} → receiver: ${other}`, other)]
      : []),
    ...(["group_wait", "group_interval"] as const).flatMap((key) => {
      const longer = formatDuration(timers[key] * DURATION_FACTOR);
      return own[key] && timers[key] > 0 ? edit(key, `${key}: ${own[key]} → ${key}: ${longer}`, longer) : [];
    }),
    ...(["group_by", "mute_time_intervals", "active_time_intervals"] as const).flatMap((key) =>
      (own[key] ?? []).map((name, i, names) => edit(key, `drop ${name} from ${key}`, names.toSpliced(i, 1))),
    ),
  ];
}

function inhibitionEdits(inhibition: Inhibition, own: RawInhibition, raw: RawConfig): Edit[] {
  const { place, source, target, equal } = inhibition;
  const others = raw.inhibit_rules!.filter((rule) => rule !== own);
  return [
    { place, of: raw, change: "drop this inhibition", patch: { inhibit_rules: others } },
    ...matcherEdits(source, own, "source_"),
    ...matcherEdits(target, own, "target_"),
    ...equal.map((name, i) => ({
      place: inhibition.placeOf("equal"),
      of: own,
      change: `drop ${name} from equal`,
      patch: { equal: equal.toSpliced(i, 1) },
    })),
  ];
}
