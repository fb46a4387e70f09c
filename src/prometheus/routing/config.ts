import type { Place } from "../../base/problem.js";
import type { Matcher } from "../promql/matchers.js";
import type { StackProblem } from "../stack-problem.js";
import type { AlertInterval, Notification } from "../timeline.js";

export interface PlacedMatcher extends Matcher {
  place: Place;
  /** Written by the Prometheus Operator rather than the user. */
  injected?: boolean;
}

/** Both ends are included. */
export type Range = readonly [first: number, last: number];

/** Holds when every field that it has holds, on the clock of `zone`. */
export interface TimeSpec {
  zone: string;
  /** Minutes of the day. */
  minutes?: Range[];
  /** Sunday is 0. */
  weekdays?: Range[];
  /** Negative days count back from the month's end. */
  days?: Range[];
  months?: Range[];
  years?: Range[];
}

export interface NamedInterval {
  name: string;
  place: Place;
  specs: TimeSpec[];
}

/** A node of the route tree, with what it inherits filled in. Timers are in milliseconds. */
export interface Route {
  place: Place;
  /** Where the route sets a key of `alertmanager.yml`, or the ancestor that it inherits the key from does. */
  placeOf(key: string): Place;
  parent?: Route;
  receiver: string;
  matchers: PlacedMatcher[];
  continues: boolean;
  /** Templates for `.RouteLabels`. */
  labels: Record<string, string>;
  groupBy: string[] | "all";
  groupWait: number;
  groupInterval: number;
  repeatInterval: number;
  muteIntervals: NamedInterval[];
  activeIntervals: NamedInterval[];
  routes: Route[];
}

export interface Inhibition {
  place: Place;
  placeOf(key: string): Place;
  source: PlacedMatcher[];
  target: PlacedMatcher[];
  equal: string[];
}

/** The alerts of one group that an integration is told of at once. */
export interface Message {
  at: number;
  route: Route;
  firing: readonly AlertInterval[];
  resolved: readonly AlertInterval[];
}

export type Delivery = Pick<Notification, "delivered" | "problem" | "text">;

export interface Integration {
  kind: string;
  sendResolved: boolean;
  place: Place;
  send(message: Message): Delivery;
}

export interface Receiver {
  name: string;
  place: Place;
  integrations: Integration[];
  /** The operator's default, standing in for a main config that the input doesn't hold. */
  assumed?: boolean;
  /** Of an AlertmanagerConfig that the Alertmanager resource doesn't select, so that its routes are not in the tree. */
  unselected?: boolean;
}

export interface RoutingConfig {
  file: string;
  root: Route;
  receivers: Map<string, Receiver>;
  inhibitions: Inhibition[];
  intervals: Map<string, NamedInterval>;
  /** The `alertmanager.yml` that Alertmanager would be given, with any AlertmanagerConfig merged in. */
  raw: Record<string, unknown>;
  problems?: StackProblem[];
}

/** What the user says of the config, which its file can't. */
export interface RoutingOptions {
  /** A deployment step fills them in. */
  arePlaceholdersFilled?: boolean;
  /** Globs for the template files, in place of those that the config names. */
  templates?: string[];
  /** Keys that we don't know and the user's Alertmanager does, and `templates` if the files that aren't here are sound. */
  vouched?: string[];
  /** A running Alertmanager reported it, with its defaults merged in. It doesn't show its template files. */
  isRunning?: boolean;
}
