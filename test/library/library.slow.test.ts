// The whole library against the reference monitoring, recorded and evaluated once.

import { basename } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openCache } from "../../src/base/cache.js";
import { judge } from "../../src/check/judge/judge.js";
import { monitoringProblems } from "../../src/check/rules/problems.js";
import { virtualBackend } from "../../src/check/run/backend.js";
import { EPOCH } from "../../src/check/run/calendar.js";
import { loadMonitoring } from "../../src/check/run/monitoring.js";
import { measureRun } from "../../src/check/run/recorded-run.js";
import { route } from "../../src/prometheus/routing/dispatch.js";
import { evaluateRules } from "../../src/prometheus/rules/evaluate.js";
import { checkMessage } from "../../src/report/words/checks.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { isControl, loadScenarios } from "../../src/setup/scenario/library.js";
import { isNeighbours } from "../../src/setup/scenario/neighbour.js";
import { planRuns } from "../../src/setup/scenario/runs.js";

const config = referenceConfig();
const scenarios = loadScenarios([]);
const runs = planRuns(scenarios, config, 1);
const monitoring = loadMonitoring(
  config,
  runs.map(({ plan }) => plan),
);
const { ruleSet, routing, only, past } = monitoring;
const alertRules = ruleSet.rules.filter(({ kind }) => kind === "alert");
const pinnedRules = alertRules.filter(({ name }) => name !== "MCPHeartbeat");

describe("the files", () => {
  test("are many, with enough controls", () => {
    expect(scenarios.length).toBeGreaterThanOrEqual(70);
    expect(scenarios.filter(isControl).length).toBeGreaterThanOrEqual(12);
  });

  test("are named after their scenario, and say in a sentence or two what happens", () => {
    for (const { name, file, value } of scenarios) {
      expect(basename(file)).toBe(`${name}.yaml`);
      expect(value.about, name).toMatch(/^[A-Z].{10,150}\.$/);
    }
  });

  test("bind no team to our alerts, labels or dashboard", () => {
    const keys = new Set(scenarios.flatMap(({ value }) => value.expect.flatMap(Object.keys)));
    expect(["alert", "labels", "carries", "panel"].filter((key) => keys.has(key))).toEqual([]);
  });

  test("are pinned to an alert in the reference config, if anyone is told", () => {
    const telling = scenarios.filter(({ value }) => value.expect.some(({ page, ticket }) => page || ticket));
    expect(Object.keys(config.alerts).sort()).toEqual(telling.map(({ name }) => name).sort());
    expect(scenarios.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(config.expect)));
  });

  test("give no findings", () => expect(monitoringProblems(config, monitoring)).toEqual([]));
});

describe("the runs", () => {
  const played = [];
  beforeAll(async () => {
    const judged = virtualBackend().judgeAll({ runs, monitoring, cache: openCache() }, {});
    for await (const [{ plan }, { judgement, recorded, rules }] of judged)
      played.push({ ...judgement, recorded, rules, name: `${plan.name} on ${plan.protocol}` });
    expect(played).toHaveLength(runs.length);
  }, 600_000);

  test("all pass, with nothing left untested", () => {
    const unmet = played.flatMap(({ name, checks, record }) =>
      checks.filter(({ status }) => status !== "pass").map((check) => `${name}: ${checkMessage(check, record)}`),
    );
    expect(unmet).toEqual([]);
  });

  test("find no rule noisy", () => expect(played.flatMap(({ rules }) => rules.noisy)).toEqual([]));

  test("give records and recordings that a worker could be sent", () => {
    for (const { record, recorded } of played) expect(() => structuredClone({ record, recorded })).not.toThrow();
  });

  test("tell nobody in a control", () => {
    for (const { name, record } of played.filter(({ record }) => record.plan.control && !record.plan.neighbour)) {
      expect(new Set(record.timeline.notifications.map(({ receiver }) => receiver)), name).toEqual(
        new Set(["heartbeat"]),
      );
    }
  });

  const pagedTwice = (timelineOf) =>
    played.filter(({ record }) =>
      judge({ ...record, timeline: timelineOf(record) }, config).checks.some(({ cause }) => cause === "repeated"),
    );
  const rerouted = ({ start, plan, timeline }, routes, alerts = timeline.alerts) => ({
    ...timeline,
    alerts,
    notifications: route(routes, alerts, start + plan.duration),
  });

  test("page each owner once at most", () => {
    expect(pagedTwice(({ timeline }) => timeline).map(({ name }) => name)).toEqual([]);
  });

  test("owe that to the inhibitions", () => {
    expect(pagedTwice((record) => rerouted(record, { ...routing, inhibitions: [] })).length).toBeGreaterThan(20);
  });

  test.each(alertRules)("need $name", ({ index }) => {
    const isMissed = ({ record }) => {
      const others = record.timeline.alerts.filter(({ rule }) => rule !== index);
      if (others.length === record.timeline.alerts.length) return false;
      return judge({ ...record, timeline: rerouted(record, routing, others) }, config).status === "fail";
    };
    expect(played.some(isMissed)).toBe(true);
  });

  // Each alert's own scenario, beside the next alert's on another server with another workflow.
  test.each(pinnedRules.map((rule, i) => [rule.name, pinnedRules.at(i - 1).name]))(
    "give %s the same notifications when another server sets off %s",
    (...names) => {
      const pair = names.map(
        (name) =>
          played
            .map(({ recorded }) => recorded)
            .filter(({ plan }) => config.alerts[plan.name] === name)
            .sort(
              (a, b) => Number(!!a.plan.neighbour) - Number(!!b.plan.neighbour) || a.plan.duration - b.plan.duration,
            )[0],
      );
      const [ours, theirs] = pair.map((run) =>
        measureRun(run, "recording", config, { epoch: EPOCH, phase: 0, past }).filter(
          ({ labels }) => !isNeighbours(labels, run.plan),
        ),
      );
      const elsewhere = theirs.map(({ labels, ...series }) => ({
        ...series,
        labels: { ...labels, server: "other", ...(labels.workflow && { workflow: "other" }) },
      }));
      const end = EPOCH + pair[0].plan.duration;
      const told = (series) => {
        const { alerts, failures } = evaluateRules(ruleSet, series, {
          start: EPOCH,
          end,
          interval: config.intervals.evaluation,
          only,
        });
        expect(failures).toEqual([]);
        return route(routing, alerts, end)
          .map(({ alertIndex, at, receiver, status }) => ({ ...alerts[alertIndex].labels, at, receiver, status }))
          .filter(({ server, workflow }) => server !== "other" && workflow !== "other");
      };
      const alone = told(ours);
      expect(alone.map(({ alertname }) => alertname)).toContain(names[0]);
      const firing = (sent) => new Set(sent.map(({ at, status, ...rest }) => JSON.stringify(rest)));
      expect(firing(told([...ours, ...elsewhere]))).toEqual(firing(alone));
    },
  );
});
