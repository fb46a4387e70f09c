// From a document of the right shape to the config that it means, with the checks that span its parts.
import { HOUR, MINUTE, parseDuration, SECOND } from "../../../base/duration.js";
import type { Place } from "../../../base/problem.js";
import { didYouMean } from "../../../base/suggest.js";
import type { Inhibition, NamedInterval, Receiver, Route, RoutingConfig } from "../config.js";
import { type Surroundings, sender } from "../message/sender.js";
import type { RawConfig, RawInhibition, RawReceiver, RawRoute } from "./document.js";
import { INTEGRATIONS, type Settings } from "./integrations.js";
import { buildInterval } from "./intervals.js";
import { buildMatchers } from "./matchers.js";
import { mapAll, placeOf, reject, unknownKeys } from "./shape.js";

type Defined = Pick<RoutingConfig, "receivers" | "intervals">;

const lastSurroundings = new WeakMap<RawConfig, Surroundings>();

/** A config that is built again, after a change, keeps its surroundings. */
export function buildConfig(file: string, raw: RawConfig, surroundings = lastSurroundings.get(raw)!): RoutingConfig {
  lastSurroundings.set(raw, surroundings);
  const receivers = byName(raw.receivers ?? [], "receiver", (receiver) =>
    buildReceiver(receiver, raw.global ?? {}, surroundings),
  );
  const named = [...(raw.mute_time_intervals ?? []), ...(raw.time_intervals ?? [])];
  const intervals = byName(named, "time interval", buildInterval);
  const root = buildRoute(raw.route!, { receivers, intervals });
  checkRoot(root, raw.route!);
  const inhibitions = mapAll(raw.inhibit_rules, buildInhibition);
  return { file, root, receivers, intervals, inhibitions, raw };
}

function byName<R extends { name?: string }, T>(list: R[], noun: string, build: (raw: R) => T): Map<string, T> {
  const built = new Map<string, T>();
  mapAll(list, (raw) => {
    if (built.has(raw.name!))
      reject(raw, ["name"], `there is already a ${noun} named "${raw.name}"`, "Rename one of them.");
    built.set(raw.name!, build(raw));
  });
  return built;
}

// Finding a line costs a second parse of the file, so places are getters throughout.
function buildReceiver(raw: RawReceiver, global: Settings, surroundings: Surroundings): Receiver {
  const known = Object.entries(INTEGRATIONS).flatMap(([kind, { sendResolved }]) =>
    ((raw[`${kind}_configs`] ?? []) as Settings[]).map((settings, index) => ({
      kind,
      sendResolved: (settings.send_resolved as boolean | undefined) ?? sendResolved,
      get place() {
        return placeOf(raw, `${kind}_configs`, index);
      },
      send: sender({ receiver: raw.name!, kind, settings, global }, surroundings),
    })),
  );
  const newer = (unknownKeys.get(raw) ?? []).flatMap((node) => {
    const kind = /^(.+?)_?configs$/i.exec(String(node.path.at(-1)))?.[1];
    if (!kind || !Array.isArray(node.value) || node.value.length === 0) return [];
    return { kind, sendResolved: false, place: node.placeOf(), send: () => ({ delivered: true }) };
  });
  return {
    name: raw.name!,
    get place() {
      return placeOf(raw, "name");
    },
    integrations: [...known, ...newer],
  };
}

function buildInhibition(raw: RawInhibition): Inhibition {
  return {
    get place() {
      return placeOf(raw);
    },
    placeOf: (key) => placeOf(raw, key),
    source: buildMatchers(raw, "source_"),
    target: buildMatchers(raw, "target_"),
    equal: labelNames(raw, "equal", raw.equal ?? []),
  };
}

const INHERITED = new Set(["receiver", "group_by", "group_wait", "group_interval", "repeat_interval"]);

function buildRoute(raw: RawRoute, defined: Defined, parent?: Route): Route {
  const lookUp = <T>(known: Map<string, T>, noun: string, name: string, ...path: PropertyKey[]): T =>
    known.get(name) ?? reject(raw, path, `there is no ${noun} named "${name}"`, didYouMean(name, known.keys()));
  const intervalsAt = (key: "mute_time_intervals" | "active_time_intervals"): NamedInterval[] =>
    mapAll(raw[key], (name, index) => lookUp(defined.intervals, "time interval", name, key, index));
  const timer = (key: "group_wait" | "group_interval" | "repeat_interval", inherited: number): number => {
    const ms = parseDuration(raw[key] ?? "") ?? inherited;
    if (ms === 0 && key !== "group_wait") reject(raw, [key], `${key} cannot be zero`, "Set it to 1s or more.");
    return ms;
  };
  const route: Route = {
    get place() {
      return placeOf(raw);
    },
    placeOf: (key): Place => (parent && INHERITED.has(key) && !(key in raw) ? parent.placeOf(key) : placeOf(raw, key)),
    parent,
    receiver: raw.receiver
      ? lookUp(defined.receivers, "receiver", raw.receiver, "receiver").name
      : (parent?.receiver ?? ""),
    matchers: buildMatchers(raw),
    continues: raw.continue ?? false,
    labels: { ...parent?.labels, ...raw.labels },
    groupBy: groupByOf(raw) ?? parent?.groupBy ?? [],
    groupWait: timer("group_wait", parent?.groupWait ?? 30 * SECOND),
    groupInterval: timer("group_interval", parent?.groupInterval ?? 5 * MINUTE),
    repeatInterval: timer("repeat_interval", parent?.repeatInterval ?? 4 * HOUR),
    muteIntervals: intervalsAt("mute_time_intervals"),
    activeIntervals: intervalsAt("active_time_intervals"),
    routes: [],
  };
  route.routes = mapAll(raw.routes, (child) => buildRoute(child, defined, route));
  return route;
}

function groupByOf(raw: RawRoute): Route["groupBy"] | undefined {
  if (!raw.group_by) return undefined;
  const names = labelNames(raw, "group_by", raw.group_by);
  if (names.includes("...")) {
    if (names.every((name) => name === "...")) return "all";
    reject(raw, ["group_by"], '"..." cannot stand beside other labels', "Keep it alone: it groups by every label.");
  }
  const twice = names.findIndex((name, index) => names.indexOf(name) < index);
  if (twice >= 0) reject(raw, ["group_by", twice], `"${names[twice]}" is in group_by twice`, "Remove one.");
  return names;
}

function labelNames(raw: object, key: string, names: string[]): string[] {
  if (names.includes("")) reject(raw, [key, names.indexOf("")], `${key} has an empty label name`, "Remove it.");
  return names;
}

function checkRoot(root: Route, raw: RawRoute): void {
  if (!root.receiver)
    reject(raw, [], "the root route has no receiver", "Name the one for alerts that match no other route.");
  const key = Object.entries({
    continue: root.continues,
    [["match", "match_re"].find((name) => name in raw) ?? "matchers"]: root.matchers.length,
    mute_time_intervals: root.muteIntervals.length,
    active_time_intervals: root.activeIntervals.length,
  }).find(([, isSet]) => isSet)?.[0];
  if (key)
    reject(
      raw,
      [key],
      `the root route cannot have ${key}`,
      "It takes every alert. Move this to a route under `routes`.",
    );
}
