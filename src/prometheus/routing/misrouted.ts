import { formatPlace } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { isTypo } from "../../base/typo.js";
import { labelValue } from "../promql/labels.js";
import { formatMatcher, matchesAll } from "../promql/matchers.js";
import { compileRegex } from "../promql/regex.js";
import type { AlertInterval } from "../timeline.js";
import { describeInstant, isMuted, routeTimeIntervals } from "./calendar.js";
import type { PlacedMatcher, Route, RoutingConfig } from "./config.js";
import { describeRoute, UNSELECTED } from "./describe.js";
import type { Loss } from "./loss.js";
import { allRoutes, matchRoutes, pathTo, stoppingSiblings } from "./tree.js";

/** Something between an alert and a route. The lower its cost, the likelier it is to be a typo and not the design. */
interface Obstacle extends Omit<Loss, "kind"> {
  cost: number;
}

const [NO_ROUTE, NO_LABEL, OTHER_VALUE] = [0, 2, 3];

/** Why no route gave the alert to this receiver: what stood before the nearest route that would have, and who took it. */
export function explainMisrouting(config: RoutingConfig, alert: AlertInterval, receiver: string): Loss[] {
  const taken = matchRoutes(config, alert.labels);
  const total = (obstacles: Obstacle[]): number => obstacles.reduce((sum, { cost }) => sum + cost, 0);
  const [nearest = [noRoute(config, receiver)]] = allRoutes(config.root)
    .filter((route) => route.receiver === receiver)
    .map((route) => obstaclesBefore(route, alert))
    .sort((a, b) => total(a) - total(b));
  const instead = [...new Set(taken.map((route) => `"${route.receiver}"`))].join(" and ");
  // A route that asked for such alerts took this one, and the receiver's own routes are for others.
  const claimant = taken.find(({ matchers }) => matchers.some(({ injected }) => !injected));
  const isMeantForOthers =
    nearest.some(({ cost }) => cost === OTHER_VALUE || cost === NO_LABEL) || nearest[0]!.cost === NO_ROUTE;
  if (
    claimant &&
    isMeantForOthers &&
    config.receivers.get(receiver)?.unselected !== true &&
    config.receivers.has(receiver)
  ) {
    const message = `${alert.name} went to ${instead}, not "${receiver}": ${describeRoute(claimant)} has that receiver`;
    const hint = `Give it \`receiver: ${receiver}\`, or put a route to "${receiver}" before it. If it is right, expect "${claimant.receiver}" instead.`;
    const lacking = nearest.filter(({ cost }) => cost === NO_LABEL);
    return [{ message, place: claimant.placeOf("receiver"), hint }, ...lacking].map(({ message, place, hint }) => ({
      kind: "misrouted",
      message,
      place,
      hint,
    }));
  }
  const [cause, ...others] = nearest.map(
    ({ message, place, hint }): Loss => ({ kind: "misrouted", message, place, hint }),
  );
  return [
    { ...cause!, message: `${alert.name} went to ${instead}, not "${receiver}": ${cause!.message}` },
    ...others,
    ...taken
      .filter((route) => formatPlace(route.place) !== formatPlace(cause!.place))
      .map((route) => claimedBy(config, route, receiver)),
  ];
}

function noRoute(config: RoutingConfig, receiver: string): Obstacle {
  const defined = config.receivers.get(receiver);
  if (defined?.unselected)
    return { cost: NO_ROUTE, message: UNSELECTED.message, place: defined.place, hint: UNSELECTED.next };
  return {
    cost: NO_ROUTE,
    message: defined ? "no route names that receiver" : "there is no such receiver",
    place: defined?.place ?? config.root.place,
    hint: defined ? `Add a route with \`receiver: ${receiver}\`.` : didYouMean(receiver, config.receivers.keys()),
  };
}

function claimedBy(config: RoutingConfig, route: Route, wanted: string): Loss {
  const { name, integrations, assumed } = config.receivers.get(route.receiver)!;
  const drops = integrations.length === 0 ? ", which tells nobody" : "";
  return {
    kind: "misrouted",
    message: `${describeRoute(route)} claimed it for "${name}"${drops}`,
    place: route.place,
    hint: assumed
      ? "That is the operator's default. If you have a main config, give it in the same input."
      : `If that is right, expect "${name}" in place of "${wanted}".`,
  };
}

function obstaclesBefore(goal: Route, alert: AlertInterval): Obstacle[] {
  const takesAlert = (route: Route): boolean => matchesAll(route.matchers, alert.labels);
  const path = pathTo(goal);
  const failed = path.flatMap((route) => route.matchers).filter((matcher) => !matchesAll([matcher], alert.labels));
  const siblings = path.flatMap((route) => stoppingSiblings(route).find(takesAlert) ?? []);
  const child = goal.routes.find(takesAlert);
  const obstacles = [
    ...failed.map((matcher) => failedMatcher(matcher, alert)),
    ...siblings.map((sibling) => earlierRoute(sibling, goal, alert)),
  ];
  if (!child) return obstacles;
  return obstacles.concat({
    cost: 5,
    message: `${describeRoute(child)} took it from its parent, which keeps only what no child matches`,
    place: child.place,
    hint: `Narrow this route, or give it \`continue: true\` and follow it with a route to "${goal.receiver}".`,
  });
}

function earlierRoute(sibling: Route, goal: Route, { firedAt = 0 }: AlertInterval): Obstacle {
  const muted = isMuted(sibling, firedAt)
    ? `; it was muted on ${describeInstant(routeTimeIntervals(sibling), firedAt)}, but a muted route still claims its alerts`
    : "";
  return {
    cost: 1,
    message: `${describeRoute(sibling)} matched first and has no \`continue: true\`, so ${describeRoute(goal)} was never tried${muted}`,
    place: sibling.place,
    hint: "Add `continue: true` to this route, or move the other one above it.",
  };
}

function failedMatcher(matcher: PlacedMatcher, { labels }: AlertInterval): Obstacle {
  const { name, op, value, place } = matcher;
  const actual = labelValue(labels, name);
  const found = actual === "" ? `the alert has no \`${name}\` label` : `its \`${name}\` is ${JSON.stringify(actual)}`;
  const message = `${formatMatcher(matcher)} doesn't match, as ${found}`;
  if (matcher.injected) {
    return {
      cost: 1,
      message: `the operator adds ${formatMatcher(matcher)} to this AlertmanagerConfig's route, and ${found}`,
      place,
      hint: "Give the alert that label, or set `alertmanagerConfigMatcherStrategy: {type: None}` on the Alertmanager.",
    };
  }
  if (actual === "") {
    const hint = `Keep \`${name}\` in the rule's \`by (…)\`, add it to the rule's \`labels\`, or drop this matcher.`;
    return { cost: NO_LABEL, message, place, hint };
  }
  if (op === "=~" && compileRegex(value, { anchored: false }).test(actual)) {
    const hint = "Make the pattern cover the whole value, with `.*` where more may follow or come before.";
    return { cost: 1, message: `${message}: a regex is anchored at both ends`, place, hint };
  }
  if (op === "=" && value.toLowerCase() === actual.toLowerCase()) {
    return { cost: 1, message: `${message}: capitals count`, place, hint: "Spell the value as the rule does." };
  }
  if (op === "=" && value.split("|").includes(actual)) {
    return { cost: 1, message: `${message}: \`=\` compares plain text`, place, hint: "Use `=~` for a regex." };
  }
  const cost = op === "=" && isTypo(value, actual) ? 1 : OTHER_VALUE;
  return { cost, message, place, hint: "Change this matcher or the rule's label, so that they agree." };
}
