// The edits to an Alertmanager config that may take an alert to its owner, or keep it from someone else.

import { isPair, isScalar, isSeq, type YAMLMap } from "yaml";
import { formatDuration, MINUTE, SECOND } from "../../base/duration.js";
import { formatPlace, type Place } from "../../base/problem.js";
import { isTypo } from "../../base/typo.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { formatMatcher, type Matcher, matcher, matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Inhibition, PlacedMatcher, Route, RoutingConfig } from "../../prometheus/routing/config.js";
import { describeInhibition, describeRoute } from "../../prometheus/routing/describe.js";
import { allRoutes, matchRoutes, pathTo } from "../../prometheus/routing/tree.js";
import { negated } from "../mutate/mutation.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Edit, EditKind } from "./edit.js";
import { CannotEdit, expected, Inline, mapOf, pairOf, type Splice, type YamlText } from "./yaml-text.js";

/** An alert that went wrong, where it should have gone, and the others that fired beside it. */
export interface Astray {
  labels: Labels;
  receiver: string | undefined;
  beside: Labels[];
  /** It told someone who had been told already. */
  isRepeat: boolean;
}

/** A route or an inhibition. */
interface Part {
  target: string;
  id: string;
  place: Place;
  mapIn(file: YamlText): YAMLMap;
}

function edit(part: Part, does: EditKind, splice: (file: YamlText, map: YAMLMap) => Splice | Splice[]): Edit {
  return {
    does,
    key: JSON.stringify([part.id, does]),
    place: () => part.place,
    splices: (file) => [splice(file, part.mapIn(file))].flat(),
  };
}

function routePart(route: Route): Part {
  const { place, parent } = route;
  const mapIn = (file: YamlText): YAMLMap => mapOf(parent ? file.itemAt(place)?.item : file.entryAt(place)?.pair.value);
  return {
    target: describeRoute(route),
    id: pathTo(route)
      .map((one) => one.parent?.routes.indexOf(one))
      .join(),
    place,
    mapIn,
  };
}

function inhibitionPart(inhibition: Inhibition, index: number): Part {
  const [{ place }, target] = [inhibition, describeInhibition(inhibition)];
  return { target, id: `inhibition ${index}`, place, mapIn: (file) => mapOf(file.itemAt(place)?.item) };
}

/** The narrowest come first. */
export function routeRepairs(astray: Astray, monitoring: Monitoring): Edit[] {
  const { routing } = monitoring;
  if (!routing) return [];
  const { labels, receiver } = astray;
  const taken = matchRoutes(routing, labels);
  const wanted = allRoutes(routing.root).filter((route) => route.receiver === receiver);
  const involved = [...new Set([...taken, ...wanted].flatMap(pathTo))];
  const arrives = taken.some((route) => route.receiver === receiver);
  const rematched = involved.flatMap((route) =>
    matcherEdits(routePart(route), route.matchers, "", [labels], monitoring),
  );
  // It turns a route on every alert that it left alone, other teams' too.
  const isInverting = ({ does }: Edit): boolean => does.kind === "replace" && /^[^="]*![=~]/.test(does.to);
  const selection = [
    ...taken.filter(({ parent }) => parent).flatMap((route) => receiverEdits(route, astray)),
    ...rematched.filter((one) => !isInverting(one)),
    ...involved
      .filter(({ parent }) => parent)
      .filter((route) => taken.some((one) => pathTo(one).includes(route)))
      .flatMap((route) => [continueEdit(route), ...addedMatchers(routePart(route), route.matchers, "", monitoring)]),
    ...newRoutes(astray, monitoring),
    ...rematched.filter(isInverting),
    ...receiverEdits(routing.root, astray),
  ];
  const delivery = [
    ...routing.inhibitions.flatMap((one, i) => inhibitionEdits(one, i, astray, monitoring)),
    ...taken
      .flatMap(pathTo)
      .toReversed()
      .flatMap((route) => deliveryEdits(route, monitoring)),
    ...newInhibitions(astray, routing, monitoring.config.serverLabels),
  ];
  return arrives && !astray.isRepeat && taken.length === 1
    ? delivery
    : astray.isRepeat
      ? [...delivery, ...selection]
      : selection;
}

function receiverEdits(route: Route, { receiver }: Astray): Edit[] {
  if (!receiver || route.receiver === receiver) return [];
  const part = routePart(route);
  const does = {
    kind: "replace",
    target: part.target,
    from: `receiver: ${route.receiver}`,
    to: `receiver: ${receiver}`,
  } as const;
  return [edit(part, does, (file, map) => file.set(map, "receiver", receiver))];
}

function continueEdit(route: Route): Edit {
  const part = routePart(route);
  const does = { kind: route.continues ? "remove" : "add", target: part.target, what: "continue: true" } as const;
  return edit(part, does, (file, map) =>
    route.continues ? withoutKey(file, map, "continue") : file.set(map, "continue", true),
  );
}

function withoutKey(file: YamlText, map: YAMLMap, key: string): Splice {
  const index = map.items.indexOf(pairOf(map, key)!);
  if (index < 0) throw new CannotEdit();
  return file.remove(map, index);
}

function matcherEdits(
  part: Part,
  matchers: PlacedMatcher[],
  prefix: string,
  alerts: Labels[],
  monitoring: Monitoring,
): Edit[] {
  const { target } = part;
  const { config } = monitoring;
  return matchers.flatMap((one) => {
    const { place, name, op, value, injected } = one;
    if (injected) return [];
    const isAlone = matchers.filter((other) => formatPlace(other.place) === formatPlace(place)).length === 1;
    const rewrite = (now: Matcher | undefined) => (file: YamlText, map: YAMLMap) => {
      const item = file.itemAt(place);
      if (item && isAlone)
        return now ? file.replace(item.item, formatMatcher(now), item.list.flow) : file.remove(item.list, item.index);
      const entry = file.entryAt(place);
      if (item || !entry) throw new CannotEdit();
      if (now?.op === op) return file.replace(entry.pair.value, now.value, entry.map.flow);
      const old = `${prefix}${op === "=" ? "match" : "match_re"}`;
      const gone = entry.map.items.length > 1 ? file.remove(entry.map, entry.map.items.indexOf(entry.pair)) : undefined;
      if (gone || !now)
        return [
          gone ?? withoutKey(file, map, old),
          ...(now ? [file.add(map, `${prefix}matchers`, formatMatcher(now))] : []),
        ];
      return file.replaceEntry(expected(pairOf(map, old), isPair), `${prefix}matchers`, [formatMatcher(now)]);
    };
    const actual = [...new Set(alerts.map((labels) => labelValue(labels, name)))].filter(
      (text) => /^[\w-]+$/.test(text) && !one.test(text),
    );
    const isUrgency = name in config.page.labels || name in config.ticket.labels;
    // One that asks for a value which none of these alerts has is another team's.
    const isOurs = op.startsWith("!") || vocabulary(monitoring).some((own) => own.name === name && one.test(own.value));
    const isMisspelt = (text: string): boolean =>
      isTypo(value.toLowerCase(), text.toLowerCase()) || value.toLowerCase() === text.toLowerCase();
    const others: Matcher[] = [
      ...(op === "=" && value.includes("|") ? [{ ...one, op: "=~" as const }] : []),
      ...(op === "=" ? actual.filter(isMisspelt).map((text) => ({ ...one, value: text })) : []),
      ...(isUrgency && !op.startsWith("!")
        ? actual.map((text) => ({ ...one, op: "=~" as const, value: `${value}|${text}` }))
        : []),
      ...(isOurs ? [negated(one)] : []),
    ];
    const from = formatMatcher(one);
    return [
      ...others.map((now) => edit(part, { kind: "replace", target, from, to: formatMatcher(now) }, rewrite(now))),
      ...(isOurs ? [edit(part, { kind: "remove", target, what: from }, rewrite(undefined))] : []),
    ];
  });
}

/** The labels by which the team tells its alerts apart. */
function vocabulary({ scope }: Monitoring): Matcher[] {
  const pairs = scope.alerts
    .flatMap(({ labels }) => Object.entries(labels))
    .filter(([, value]) => /^[\w-]+$/.test(value));
  return [...new Map(pairs.map(([name, value]) => [`${name} ${value}`, matcher(name, "=", value)])).values()];
}

function addedMatchers(part: Part, matchers: Matcher[], prefix: string, monitoring: Monitoring): Edit[] {
  return vocabulary(monitoring)
    .filter(({ name }) => !matchers.some((one) => one.name === name))
    .map(formatMatcher)
    .map((what) =>
      edit(part, { kind: "add", target: part.target, what }, (file, map) => file.add(map, `${prefix}matchers`, what)),
    );
}

/** By its urgency, alone or with one more label; at last, by its name. It goes before the route that took the alert. */
function newRoutes({ labels, receiver }: Astray, monitoring: Monitoring): Edit[] {
  const { routing, config } = monitoring;
  if (!receiver) return [];
  const own = vocabulary(monitoring).filter((one) => matchesAll([one], labels));
  const urgent = own.filter(({ name }) => name in config.page.labels || name in config.ticket.labels);
  const more = [...own.filter((one) => !urgent.includes(one)), matcher("alertname", "=", labels.alertname!)];
  const { root } = routing!;
  const first = root.routes.findIndex((route) => matchesAll(route.matchers, labels));
  return [urgent, ...more.map((one) => [...urgent, one])]
    .filter((some) => some.length > 0)
    .map((some) => some.map(formatMatcher))
    .map((matchers) =>
      edit(routePart(root), { kind: "new_route", matchers, receiver }, (file, map) =>
        file.add(map, "routes", { matchers: new Inline(matchers), receiver }, first < 0 ? undefined : first),
      ),
    );
}

function deliveryEdits(route: Route, { config }: Monitoring): Edit[] {
  const part = routePart(route);
  const { target } = part;
  const timers = [
    ["group_wait", route.groupWait, [30 * SECOND]],
    ["group_interval", route.groupInterval, [5 * MINUTE, MINUTE]],
  ] as const;
  const shorter = timers.flatMap(([key, old, values]) =>
    values
      .filter((ms) => ms < old)
      .map((ms) => {
        const [from, to] = [old, ms].map((one) => `${key}: ${formatDuration(one)}`) as [string, string];
        // Where an ancestor sets it, that is the place to change it.
        return edit(part, { kind: "replace", target, from, to }, (file, map) => {
          if (!pairOf(map, key) && route.parent) throw new CannotEdit();
          return file.set(map, key, formatDuration(ms));
        });
      }),
  );
  const windows = [
    ["mute_time_intervals", route.muteIntervals],
    ["active_time_intervals", route.activeIntervals],
  ] as const;
  const unmuted = windows
    .filter(([, intervals]) => intervals.length > 0)
    .map(([what]) => edit(part, { kind: "remove", target, what }, (file, map) => withoutKey(file, map, what)));
  const { groupBy } = route;
  const apart = [...config.serverLabels, "alertname"]
    .filter((name) => groupBy !== "all" && !groupBy.includes(name))
    .map((name) =>
      edit(part, { kind: "add", target: `the \`group_by\` of ${target}`, what: name }, (file, map) => {
        if (route.parent) expected(pairOf(map, "group_by")?.value, isSeq);
        return file.add(map, "group_by", name);
      }),
    );
  return [...shorter, ...unmuted, ...apart];
}

function inhibitionEdits(
  inhibition: Inhibition,
  index: number,
  { labels, beside, isRepeat }: Astray,
  monitoring: Monitoring,
): Edit[] {
  const { source, target, equal } = inhibition;
  const holds = matchesAll(target, labels);
  if (!holds && !isRepeat) return [];
  const part = inhibitionPart(inhibition, index);
  const about = { target: part.target };
  const swap = edit(part, { kind: "swap_sides", ...about }, (file, map) =>
    map.items.flatMap(({ key }) => {
      const name = String(expected(key, isScalar).value);
      const other = name.replace(/^(source|target)_/, (side) => (side === "source_" ? "target_" : "source_"));
      return other === name ? [] : file.replace(key, other);
    }),
  );
  const edits = [
    swap,
    ...matcherEdits(part, source, "source_", beside, monitoring),
    ...matcherEdits(part, target, "target_", [labels], monitoring),
  ];
  if (isRepeat) return edits;
  const apart = [...new Set([...monitoring.config.serverLabels, ...Object.keys(labels)])].filter(
    (name) => name in labels && !equal.includes(name) && name !== "alertname",
  );
  return [
    ...edits,
    ...apart.map((what) =>
      edit(part, { kind: "add", target: `the \`equal\` of ${part.target}`, what }, (file, map) =>
        file.add(map, "equal", what),
      ),
    ),
    ...addedMatchers(part, source, "source_", monitoring),
    ...addedMatchers(part, target, "target_", monitoring),
    edit(part, { kind: "remove_inhibition", ...about }, (file) =>
      file.remove(file.itemAt(part.place)!.list, file.itemAt(part.place)!.index),
    ),
  ];
}

/** The first alert holds back the second, by the labels in which they differ, or else by their names. */
function newInhibitions(
  { labels, beside: [first], isRepeat }: Astray,
  { root }: RoutingConfig,
  serverLabels: string[],
): Edit[] {
  if (!isRepeat || !first) return [];
  const part = { ...routePart(root), mapIn: (file: YamlText) => mapOf(file.entryAt(root.place)?.map) };
  const equal = serverLabels.filter((name) => name in labels && labels[name] === first[name]);
  const differing = Object.keys(labels).filter(
    (name) => name !== "alertname" && name in first && first[name] !== labels[name],
  );
  const same = Object.keys(labels).filter(
    (name) => first[name] === labels[name] && !["job", "instance", ...serverLabels].includes(name),
  );
  return [...differing, "alertname"].flatMap((name) =>
    [[], ...same.map((one) => [one])].map((shared) => {
      const [source, target] = [first, labels].map((one) =>
        [...shared, name].map((label) => formatMatcher(matcher(label, "=", one[label]!))),
      ) as [string[], string[]];
      const rule = {
        source_matchers: new Inline(source),
        target_matchers: new Inline(target),
        equal: new Inline(equal),
      };
      return edit(part, { kind: "new_inhibition", source: source.join(", "), target: target.join(", ") }, (file, map) =>
        file.add(map, "inhibit_rules", rule),
      );
    }),
  );
}
