// Random ways of counting, under meaningless names. Nothing here knows what a declaration can say.
//
// A story is what became of one request: { is, tool, status, ms }. A way gives the labels under which one family
// counts a story, or nothing.
import { Counter, Histogram, Registry } from "prom-client";

export const CALL_FAILURES = ["is_error", "raised", "dependency_error", "dependency_timeout"];
const REFUSALS = ["unknown_tool", "unfit_arguments"];
const ABANDONED = ["cancellation", "hang_up"];
const METHODS = { opening: "initialize", listing: "tools/list", notification: "notifications/cancelled" };
const PATHS = { health: "/healthz", scrape: "/metrics" };

export const isCall = ({ is }) => ["call", ...CALL_FAILURES, ...REFUSALS, ...ABANDONED].includes(is);
export const methodOf = (story) => METHODS[story.is] ?? (isCall(story) ? "tools/call" : "");
/** Every tool but `hours` asks the dependency. */
export const asksDependency = (story) => isCall(story) && !REFUSALS.includes(story.is) && story.tool !== "hours";

export function randomness(seed) {
  let state = Math.imul(seed + 1, 2654435761);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const pick = (...all) => all[Math.floor(next() * all.length)];
  const word = () => Array.from({ length: 6 }, () => pick(..."bcdfghjkmnpqrstvwxz")).join("");
  return { next, pick, word, maybe: (chance = 0.5) => next() < chance };
}

function atHttp({ pick, word, maybe }) {
  const [good, bad, worse, name, verb, path] = Array.from({ length: 6 }, word);
  const value = pick(
    (status) => String(status),
    (status) => String(status),
    (status) => `${Math.floor(status / 100)}xx`,
    (status) => (status < 400 ? good : bad),
    (status) => (status < 500 ? good : bad),
    (status) => (status < 400 ? good : status < 500 ? bad : worse),
    undefined,
  );
  const all = () => true;
  const counts = pick(
    all,
    all,
    all,
    all,
    (s) => s >= 400,
    (s) => s >= 500,
    (s) => s >= 400 && s < 500,
    (s) => s === 401,
  );
  const left = { hang_up: pick(0, 0, 499, 200), cancellation: pick(0, 200, "alike", "alike") };
  if (left.cancellation === "alike") left.cancellation = left.hang_up;
  const [hasVerb, hasPath, seesAll] = [maybe(), maybe(), maybe(0.7)];
  // A body parser may come before the middleware that counts.
  const parsesFirst = good < bad;
  return (story) => {
    if (story.is === "malformed" && parsesFirst) return undefined;
    const status = left[story.is] ?? story.status;
    if (!status || !counts(status) || (PATHS[story.is] && !seesAll)) return undefined;
    return {
      ...(value && { [name]: value(status) }),
      ...(hasVerb && { [verb]: PATHS[story.is] ? "GET" : "POST" }),
      ...(hasPath && { [path]: PATHS[story.is] ?? "/mcp" }),
    };
  };
}

function atHandler({ pick, word, maybe }, { dependencyErrors }) {
  const [good, bad, name, tool, method] = Array.from({ length: 5 }, word);
  const raised = pick(bad, bad, bad, good, undefined);
  const values = { call: good, raised, is_error: pick(good, good, bad, bad, word()) };
  values.dependency_error = values[dependencyErrors === "raised" ? "raised" : "is_error"];
  values.dependency_timeout = pick(values.dependency_error, values.dependency_error, word());
  values.unknown_tool = pick(undefined, undefined, bad, word());
  values.unfit_arguments = pick(values.unknown_tool, values.unknown_tool, undefined, word());
  values.hang_up = pick(good, good, good, bad, word(), undefined);
  values.cancellation = pick(values.hang_up, values.hang_up, bad);
  const [shape, hasTool, seesAll] = [
    pick("all", "all", "all", "bare", "failures", "successes"),
    maybe(0.7),
    maybe(0.25),
  ];
  const hasMethod = seesAll && maybe(0.7);
  return (story) => {
    const value = METHODS[story.is] && seesAll ? good : values[story.is];
    if (!value || (shape === "failures" && value === good) || (shape === "successes" && value !== good))
      return undefined;
    return {
      ...(shape === "all" && { [name]: value }),
      ...(hasTool && { [tool]: story.tool ?? "" }),
      ...(hasMethod && { [method]: methodOf(story) }),
    };
  };
}

function atDependency({ pick, word, maybe }) {
  const [good, bad, name] = Array.from({ length: 3 }, word);
  const values = { dependency_error: bad, dependency_timeout: pick(bad, word()) };
  const failuresOnly = maybe(0.25);
  return (story) =>
    asksDependency(story) && (values[story.is] || !failuresOnly) ? { [name]: values[story.is] ?? good } : undefined;
}

/** No declaration can say what these count. */
function misleading({ pick, word }) {
  const name = word();
  let turn = 0;
  return pick(
    (story) => (isCall(story) && turn++ % 2 ? {} : undefined),
    (story) => (isCall(story) ? { [name]: String(turn++ % 3) } : undefined),
    () => undefined,
  );
}

/** Each family has `name`, `layer`, `way`, and if it is a histogram of durations, `unit`. */
export function randomServer(random) {
  const server = { dependencyErrors: random.pick("raised", "raised", "returned") };
  const makers = { http: atHttp, handler: atHandler, dependency: atDependency, none: misleading };
  const families = ["http", "http", "handler", "handler", "handler", "dependency", "none"].map((layer) => ({
    name: random.word(),
    layer,
    way: makers[layer](random, server),
    unit: random.pick(undefined, undefined, undefined, "s", "ms"),
  }));
  return { ...server, families };
}

/** Keeps the families in prom-client. A series exists only once it is used. */
export function meterOf(families) {
  const registry = new Registry();
  const updates = families.map(({ name, way, unit }) => {
    const options = { name, help: "-", labelNames: [], registers: [registry] };
    let metric: Counter | Histogram | undefined;
    return (story) => {
      const labels = way(story);
      if (!labels) return;
      options.labelNames = Object.keys(labels);
      const scale = unit === "ms" ? 1000 : 1;
      metric ??= unit ? new Histogram({ ...options, buckets: [0.1 * scale, 5 * scale] }) : new Counter(options);
      if (unit) metric.observe(labels, (story.ms * scale) / 1000);
      else metric.inc(labels);
    };
  });
  return { count: (story) => updates.forEach((update) => void update(story)), text: () => registry.metrics() };
}
