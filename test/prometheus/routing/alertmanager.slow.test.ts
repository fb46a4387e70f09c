// Many small generated cases run side by side in one real Alertmanager, on the real clock.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { dump, load as parse } from "js-yaml";
import { describe, expect, it, onTestFinished } from "vitest";
import { isMuted } from "../../../src/prometheus/routing/calendar.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { matchRoutes } from "../../../src/prometheus/routing/tree.js";
import { folderWith } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { sample, timeSpec } from "./generate.js";
import { spawnAlertmanager } from "./real-alertmanager.js";
import { alertInterval, least, load } from "./support.js";

// Alerts change on whole steps and timers tick on half steps, so a delay of under half a step changes no decision.
const STEPS = 10;
const MINUTE = 60_000;

/** When an alert fires and resolves, by turns. */
const life = fc
  .uniqueArray(fc.integer({ min: 0, max: STEPS - 2 }), { minLength: 1, maxLength: 4 })
  .map((list) => list.sort());

const generated = fc.record({
  wait: fc.constantFrom(0.5, 1.5, 2.5),
  interval: fc.constantFrom(1, 2, 3),
  repeat: fc.constantFrom(2.5, 4.5, 1000),
  groupBy: fc.constantFrom([], ["zone"], ["..."]),
  sendResolved: fc.constantFrom([true], [false], [true, false]),
  equal: fc.constantFrom(["zone"], ["absent"], []),
  twoSided: fc.boolean(),
  lookAlike: fc.boolean(),
  timed: fc.option(fc.tuple(fc.constantFrom("mute_time_intervals", "active_time_intervals"), timeSpec), { freq: 2 }),
  lives: fc.tuple(life, life, life),
});

function configOf(cases, sink, step) {
  const steps = (count) => `${count * step}ms`;
  const routesOfCase = ({ wait, interval, repeat, groupBy, timed, lookAlike }, id) => {
    const own = {
      matchers: [`case="${id}"`],
      receiver: `r${id}`,
      group_by: groupBy,
      group_wait: steps(wait),
      group_interval: steps(interval),
      repeat_interval: steps(repeat),
      ...(timed && { [timed[0]]: [`t${id}`] }),
    };
    // Two routes that tick at different times share a notification log.
    return lookAlike && interval > 1
      ? [
          { ...own, continue: true },
          { ...own, group_wait: steps(wait + 1) },
        ]
      : [own];
  };
  return {
    route: { receiver: "r0", routes: cases.flatMap(routesOfCase) },
    receivers: cases.map(({ sendResolved }, id) => ({
      name: `r${id}`,
      webhook_configs: sendResolved.map((send_resolved) => ({ url: sink, send_resolved })),
    })),
    time_intervals: cases.map(({ timed }, id) => ({ name: `t${id}`, time_intervals: timed ? [timed[1]] : [] })),
    inhibit_rules: cases.map(({ equal, twoSided }, id) => ({
      source_matchers: [`case="${id}"`, 'alertname="A"'],
      target_matchers: [`case="${id}"`, twoSided ? 'alertname=~"A|B"' : 'alertname=~"B|C"'],
      equal,
    })),
  };
}

function episodesOf({ lives }, id, start, step) {
  return lives.flatMap((changes, i) => {
    const labels = { alertname: "ABC"[i], case: `${id}`, zone: "xxy"[i] };
    const times = changes.map((count) => start + count * step);
    return times.flatMap((at, turn) => (turn % 2 ? [] : alertInterval(labels, at, times[turn + 1])));
  });
}

async function startAlertmanager(major, config) {
  const cwd = folderWith({ "am.yml": dump(config, { noRefs: true }) });
  const child = spawnAlertmanager(major, cwd);
  let log = "";
  return new Promise((resolve, reject) => {
    child.on("exit", () => reject(new Error(log)));
    child.stderr.on("data", (chunk) => {
      log += chunk;
      const address = /Listening on.*address=(127\.0\.0\.1:\d+)/.exec(log)?.[1];
      if (address) resolve(`http://${address}/api/v2`);
    });
  });
}

/** Sends the cases' alerts to a real Alertmanager. `delay` is the most that an alert or a timer was late. */
async function play(major, cases, step) {
  const received = [];
  const sink = createServer(async (request, response) => {
    const at = Date.now();
    const { alerts } = await json(request);
    received.push(...alerts.map(({ labels, status }) => ({ at, labels, status })));
    response.end();
  }).listen(0, "127.0.0.1");
  // A request that met the closing of an idle connection would be sent again, half a second late.
  sink.keepAliveTimeout = 0;
  onTestFinished(() => void sink.close().closeAllConnections());
  await once(sink, "listening");
  const raw = configOf(cases, `http://127.0.0.1:${sink.address().port}/`, step);
  const config = load(raw);
  const api = await startAlertmanager(major, config.raw);
  await (await fetch(`${api}/alerts`)).text();

  // Time intervals begin and end on the minute, so it all happens within one.
  const nextMinute = Math.ceil(Date.now() / MINUTE) * MINUTE;
  const start = (Date.now() + (STEPS + 2) * step < nextMinute ? Date.now() : nextMinute) + step;
  const end = start + STEPS * step;
  const delays = [];
  const intervals = cases.flatMap((each, id) => episodesOf(each, id, start, step));
  const iso = (at) => new Date(at).toISOString();
  for (let now = start; now < end; now += step) {
    await sleep(now + 5 - Date.now());
    const changed = intervals.filter(({ firedAt, endedAt }) => firedAt === now || endedAt === now);
    const alerts = changed.map(({ labels, firedAt, endedAt }) => ({
      labels,
      startsAt: iso(firedAt),
      endsAt: iso(endedAt === now ? now : now + 3_600_000),
    }));
    const headers = { "content-type": "application/json" };
    expect((await fetch(`${api}/alerts`, { method: "POST", headers, body: JSON.stringify(alerts) })).status).toBe(200);
    delays.push(Date.now() - now);
  }
  // What comes before the next tick was due in the last step, and is late.
  const nextTick = end + 0.45 * step;
  await sleep(nextTick - Date.now());

  const heard = received.filter(({ at }) => at < nextTick);
  delays.push(...heard.map(({ at }) => (at - start + step / 2) % step));
  return { config, alerts: intervals, heard, start, end, step, delay: Math.max(...delays) };
}

describe.skipIf(!has.tools)("beside a running Alertmanager", () => {
  it("every kind of integration has the same default for send_resolved", async () => {
    const receivers = Object.entries(least).map(([name, settings]) => ({ name, [`${name}_configs`]: [settings] }));
    const config = load({ route: { receiver: "webhook" }, receivers });
    // It is given no alert, so it contacts no receiver.
    const status = await (await fetch(`${await startAlertmanager(3, config.raw)}/status`)).json();
    const theirs = parse(status.config.original).receivers.map((each) => [
      each.name,
      each[`${each.name}_configs`][0].send_resolved,
    ]);
    expect(
      [...config.receivers.values()].map(({ name, integrations }) => [name, integrations[0].sendResolved]),
    ).toEqual(theirs);
  });

  it.for([2, 3])("timers, inhibition and muting send the same notifications (set %i)", async (major) => {
    let cases = sample(generated, 60);
    // Before 0.33 an emptied group lingers for up to 30 seconds, so there each case has one group that never empties.
    if (major === 2) {
      cases = cases.map((each) => ({ ...each, groupBy: [], lives: [...each.lives.slice(0, 2), [0]] }));
    }
    // Only a measured delay, never a difference, has it played again, and then more slowly.
    const isSound = ({ delay, step }) => delay < 0.4 * step;
    let played = await play(major, cases, 1000);
    while (!isSound(played) && played.step < 4000) played = await play(major, cases, played.step * 2);
    expect(isSound(played), `the machine was ${played.delay} ms late`).toBe(true);

    const { config, alerts: intervals, heard, start, end, step } = played;
    const lines = (list) => {
      const line = ({ at, labels, status }) =>
        `${labels.case} ${Math.floor((at - start) / step)} ${labels.alertname} ${status}`;
      return [...new Set(list.filter(({ at }) => at < end).map(line))].sort();
    };
    const ours = route(config, intervals, end).map((sent) => ({ ...sent, labels: intervals[sent.alertIndex].labels }));
    expect(lines(ours)).toEqual(lines(heard));
    expect(lines(heard).length).toBeGreaterThan(100);
    expect(intervals.some(({ labels }) => isMuted(matchRoutes(config, labels)[0], start))).toBe(true);
  });
});
