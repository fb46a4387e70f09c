// The fit, on simulated experiments: a family is declared rightly, or not at all.
import { afterAll, expect, test, vi } from "vitest";
import { calibrationOf } from "../../../src/check/calibrate/calibration.js";
import { TRIALS } from "../../../src/check/calibrate/experiment.js";
import { Pages } from "../../../src/real/calibrate/pages.js";
import { declarationSchema } from "../../../src/setup/config/declaration.js";
import { declaredFamily } from "../../../src/setup/config/family.js";
import { mistakes } from "./oracle.js";
import { asksDependency, meterOf, methodOf, randomness, randomServer } from "./ways.js";

const SEEDS = Number(process.env.SEEDS ?? 60);
const STATUSES = { wrong_token: 401, malformed: 400, invalid: 400, notification: 202 };
const TOOLS = { other_call: "hours", unknown_tool: "nothing" };
const BEFORE_DEPENDENCY = ["notification", "cancellation", "hang_up", "dependency_timeout", "dependency_error"];

afterAll(() => vi.unstubAllGlobals());

/** `rate` is of the requests that others send each second. A `poller` sends one more in each idle time. */
async function simulate(server, random, { skipped, rate, poller }) {
  const meter = meterOf(server.families);
  vi.stubGlobal("fetch", async () => {
    const text = await meter.text();
    meter.count({ is: "scrape", status: 200, ms: 1.3 });
    return new Response(text);
  });
  const pages = new Pages([{ url: "http://127.0.0.1/", isGateways: false, headers: async () => ({}) }], (text) => text);
  const hasProxy = !skipped.includes("hang_up");
  const interval = async (seconds, ours = []) => {
    const stories = [...ours];
    const gap = () => -Math.log(random.next()) / rate;
    for (let at = gap(); at < seconds; at += gap()) {
      const is = random.pick("call", "call", "call", "call", "health", "health", "listing", "is_error");
      const tool = ["call", "is_error"].includes(is) ? random.pick("lookup", "lookup", "search") : undefined;
      const meetsFault = tool && ours[0]?.is.startsWith("dependency");
      stories.push({ is: meetsFault ? ours[0].is : is, tool, status: 200, ms: 3 + 9 * random.next() });
    }
    stories.forEach(meter.count);
    const dependencyRequests = hasProxy ? stories.filter(asksDependency).length : undefined;
    return { seconds, scrapes: 1, rounds: [await pages.scrape()], dependencyRequests };
  };

  await interval(1);
  await interval(1);
  const [idle, experiments] = [[], []];
  for (const [trial, count] of Object.entries(TRIALS)) {
    if (["health", "raised", "notification"].includes(trial)) idle.push(await interval(2, poller && [poller]));
    if (trial === "stream" || skipped.includes(trial)) continue;
    const is = trial === "other_call" ? "call" : trial;
    const method = methodOf({ is: trial === "wrong_token" ? "call" : is });
    const tool = method === "tools/call" ? (TOOLS[trial] ?? "lookup") : "";
    const milliseconds = trial === "dependency_timeout" ? 2010 : 15;
    const story = { is, tool, status: STATUSES[trial] ?? 200 };
    const ours = Array.from({ length: count }, () => ({ ...story, ms: milliseconds - 3 - 5 * random.next() }));
    if (trial === "cancellation") ours.push(...ours.map(() => ({ is: "notification", status: 202, ms: 0.7 })));
    const answered = { dependency_error: 503, dependency_timeout: 0 }[trial] ?? 200;
    experiments.push({
      ...{
        trial,
        count,
        method,
        tool,
        milliseconds,
        leastMilliseconds: milliseconds,
        bytes: 120,
        status: story.status,
      },
      verb: trial === "health" ? "GET" : "POST",
      dependencyStatus: hasProxy && asksDependency(story) ? answered : undefined,
      ...(await interval(0.25 + milliseconds / 1000, ours)),
    });
  }
  const { families, sum } = pages.merged();
  const summed = (all) => all.map(({ rounds, ...rest }) => ({ ...rest, rises: sum(rounds) }));
  return { protocol: "2025-11-25", replicas: 1, families, idle: summed(idle), experiments: summed(experiments) };
}

const NO_CLAIMS = { families: new Map(), isUnrelated: () => false, dependencyErrors: undefined };

async function calibrated(seed, rate, isWhole) {
  const random = randomness(seed);
  const server = randomServer(random);
  const optional = [["health"], ["other_call"], ["is_error"], ["raised"], ["wrong_token"], BEFORE_DEPENDENCY];
  const skipped = optional.filter(() => random.maybe(0.3) && !isWhole).flat();
  const measurements = await simulate(server, random, { skipped, rate });
  const { families, dependencyErrors } = calibrationOf(measurements, NO_CLAIMS);
  const wrong = families.flatMap(({ name, written, untried, doubt }) => {
    if (!written || doubt) return [];
    const family = declaredFamily(name, declarationSchema.parse({ ...written, untried }));
    const truth = server.families.find((one) => one.name === name);
    const found = mistakes(family, truth, dependencyErrors, !skipped.includes("wrong_token"));
    return found.map(
      (one) => `seed ${seed}, ${truth.layer} without ${skipped}: ${one} by ${JSON.stringify({ ...written, untried })}`,
    );
  });
  const moved = families.filter(({ name, state }) => {
    return state !== "unmoved" && server.families.find((one) => one.name === name).layer !== "none";
  });
  return { wrong, moved: moved.length, measured: moved.filter(({ state }) => state === "measured").length };
}

test.each([
  ["every option", 0, true, 0.9],
  ["some options", 0, false, 0.85],
  ["a little other traffic", 0.5, false, 0.7],
  ["other traffic", 5, false, 0.3],
  ["heavy traffic", 60, false, 0],
])("with %s, no declaration is wrong", async (_, rate, isWhole, leastShare) => {
  const all = [];
  for (let seed = 0; seed < SEEDS; seed++) all.push(await calibrated(seed, rate, isWhole));
  const total = (key) => all.reduce((sum, one) => sum + one[key], 0);
  expect(all.flatMap(({ wrong }) => wrong)).toEqual([]);
  expect(total("measured") / total("moved")).toBeGreaterThanOrEqual(leastShare);
});

test.each([
  ["a handler's count of failures, whose isError was drowned", 97, 60],
  ["a handler's family, with no call that skips the dependency", 1150, 0.5],
  ["a burst of other traffic", 2076, 60],
  ["a returned error, when the raised one was drowned", 126, 60],
  ["an HTTP family whose fit was spoilt by other traffic", 786, 0.5],
  ["a family that counts notifications, when their count was unclear", 1345, 0.5],
  ["an HTTP family past a body parser, whose only other refusal was drowned", 153, 0.5],
  ["the same, where a handler's family would fit too", 63, 0.5],
])("%s is not declared as something else", async (_, seed, rate) => {
  expect((await calibrated(seed, rate, false)).wrong).toEqual([]);
});

test("a poller that came once in each idle time is not taken for our scrapes", async () => {
  const ran = ({ is }) => ["call", "is_error", "raised"].includes(is);
  const families = [
    { name: "calls", way: (story) => (ran(story) ? { status: story.is === "raised" ? "error" : "ok" } : undefined) },
    { name: "posts", way: ({ is, status }) => (["scrape", "health"].includes(is) ? undefined : { code: `${status}` }) },
    { name: "requests", way: ({ is, status }) => ({ code: `${status}`, path: is === "scrape" ? "/metrics" : "/mcp" }) },
  ];
  const poller = { is: "call", tool: "lookup", status: 200, ms: 5 };
  const skipped = ["health", ...BEFORE_DEPENDENCY];
  const measurements = await simulate({ families }, randomness(1), { skipped, rate: 0, poller });
  const results = calibrationOf(measurements, NO_CLAIMS).families;
  const [calls, posts, requests] = families.map(({ name }) => results.find((one) => one.name === name).written);
  expect(calls).toMatchObject({ count: "handler", labels: { status: { ok: "ok", else: "error" } } });
  expect(posts).toEqual({ count: "http", labels: { code: "$http_status" } });
  expect(requests).toMatchObject({ count: "http", background: true });
});
