import type { FakeServer } from "../../../fakes/release.js";
import { ownValue } from "../../base/own-value.js";
import { InputError, type Place } from "../../base/problem.js";
import type { Config } from "../config/config.js";
import type { Scenario } from "./library.js";
import type { Expectation } from "./plan.js";

const OF_A_NOTIFICATION = ["within", "resolves", "resolves_within", "alert", "labels", "carries"] as const;

/** One entry may hold several expectations. Each comes out alone, with the config's deadline where it has none. */
export function resolveExpectations(scenario: Scenario, config: Config, server: FakeServer): Expectation[] {
  const pinned = ownValue(config.alerts, scenario.name);
  const added = ownValue(config.expect, scenario.name) ?? {};
  let isFirst = true;

  const own = scenario.value.expect.flatMap((entry, index): Expectation[] => {
    const at = (...path: string[]): Place => scenario.placeOf(["expect", index, ...path]);
    if (entry === "quiet") return [{ kind: "quiet", place: at() }];
    if (entry === "heartbeat") return [{ kind: "heartbeat", wanted: config.heartbeat, place: at() }];
    const { status, outcome, verdict, quiet, panel, page, ticket } = entry;
    const stray = OF_A_NOTIFICATION.find((key) => entry[key] !== undefined);
    if (stray && !page && !ticket) {
      throw new InputError({
        ...at(stray),
        message: `"${stray}" needs someone to be told`,
        next: 'Add "page" or "ticket" to this entry.',
      });
    }

    const all: Expectation[] = [];
    if (status && Object.keys(status).length > 0) all.push({ kind: "status", status, place: at("status") });
    // Where the server waits for ever, it is the caller that gives up.
    const isEndless =
      outcome === "dependency_timeout" &&
      Object.values(server.dependencies).some(({ timeout = server.dependencyTimeout }) => timeout === "none");
    if (outcome) all.push({ kind: "outcome", outcome: isEndless ? "timeout" : outcome, place: at("outcome") });
    if (verdict) all.push({ kind: "verdict", verdict, place: at("verdict") });
    if (quiet) all.push({ kind: "quiet", owner: quiet, place: at("quiet") });
    if (panel) all.push({ kind: "panel", title: panel, place: at("panel") });
    for (const urgency of ["page", "ticket"] as const) {
      const owner = entry[urgency];
      if (!owner) continue;
      // What the config says of a scenario applies to its first notification.
      const first = isFirst ? { alert: pinned, ...added } : undefined;
      isFirst = false;
      const alert = first?.alert ?? entry.alert;
      const labels = first?.labels ? { ...entry.labels, ...first.labels } : entry.labels;
      const carries = [config[urgency].carries?.[owner], first?.carries, entry.carries].flatMap((names) => names ?? []);
      const { within = config[urgency].within } = entry;
      const resolvesWithin =
        entry.resolves_within ??
        first?.resolves_within ??
        (entry.resolves ? config[urgency].resolves_within : undefined);
      all.push({ kind: "told", urgency, owner, within, resolvesWithin, alert, labels, carries, place: at(urgency) });
    }
    if (all.length > 0) return all;
    throw new InputError({
      ...at(),
      message: "this entry expects nothing",
      next: "Give it a page, ticket, quiet, status, outcome or verdict.",
    });
  });
  if (added.panel === undefined) return own;
  return [...own, { kind: "panel", title: added.panel, place: config.placeOf(["expect", scenario.name, "panel"]) }];
}

/** The config's tighter deadline comes after the timing is settled, so that it changes nothing that is recorded. */
export function tightened(expect: Expectation[], { name }: Scenario, config: Config): Expectation[] {
  const { within = Infinity } = config.expect[name] ?? {};
  const first = expect.find((expectation) => expectation.kind === "told");
  return expect.map((one) => (one === first && within < one.within ? { ...one, within } : one));
}
