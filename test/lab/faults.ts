// Each fault twice: `model` is its scenario, and `cause` makes it happen. `lasts` is the least that it holds a call, in seconds.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { connectAgent } from "./agent.js";
import { until } from "./programs.js";
import { ORDER_CALLS } from "./round.js";

const DESK = parse(readFileSync(join(import.meta.dirname, "order-desk.yaml"), "utf8"));
const SLOW = 1.5;
const fault = (name, options = {}) => ({ faults: [{ fault: name, ...options }] });
const change = (what) => ({ changes: [what] });
const slowOrders = (by) => fault("slow-handler", { tool: "get_order", by });

/** A fault that is timed has the round to itself, as other calls' buckets would depend on the machine. */
const timed = (lasts, model, meanwhile, calls = {}) => ({
  lasts,
  model: { ...model, server: { ...DESK, tools: DESK.tools.slice(0, 1) }, traffic: `${ORDER_CALLS}/m` },
  cause: (lab, round, agent) => held(lab, round, () => meanwhile(agent), { ...calls, others: 0 }),
});

const allHeld = ({ orders }) => until("the calls to reach the dependency", () => orders.held.length === ORDER_CALLS);

/** A round in which the dependency holds every call until `meanwhile` is done. */
function held(lab, round, meanwhile, calls = {}) {
  lab.orders.hold();
  return round({
    ...calls,
    async meanwhile() {
      await allHeld(lab);
      await meanwhile();
      lab.orders.release();
    },
  });
}

async function guarded(lab, round, middleware, first = async () => {}) {
  await lab.gateway.guard(middleware);
  await first();
  await round();
  await lab.gateway.guard();
}

/** Time for a closed connection to be noticed at the far end. */
const notice = () => sleep(500);

/** `outcomes` is how the client's calls to `get_order` must end, which shows that the fault was caused. */
export const FAULTS = {
  healthy: { model: {}, outcomes: /^ok$/, cause: (_lab, round) => round() },
  "no traffic, with a stream open": {
    model: change({ traffic: "none" }),
    outcomes: /^$/,
    cause: (_lab, round) => round({ orders: 0, others: 0 }),
  },
  "another session opens, holds a long stream, and ends": {
    // The model learns of such requests from the sample alone.
    isSample: true,
    model: {},
    outcomes: /^ok$/,
    cause: (lab, round) =>
      round({
        async afterwards() {
          const visitor = await connectAgent(lab);
          await sleep(3000);
          await visitor.leave();
        },
      }),
  },
  "the dependency refuses connections": {
    model: fault("dependency-fails"),
    outcomes: /^isError.*(fetch failed|connection)/,
    async cause({ orders }, round) {
      await orders.stop();
      await round();
      await orders.start();
    },
  },
  "the dependency answers 503": {
    model: fault("dependency-fails"),
    outcomes: /^isError.*503/,
    async cause({ orders }, round) {
      orders.status = 503;
      await round();
      orders.status = 200;
    },
  },
  "the dependency hangs": {
    ...timed(4, fault("dependency-hangs"), (agent) => agent.settled()),
    outcomes: /^isError.*time/,
  },
  "the dependency is slow": {
    ...timed(SLOW, slowOrders(`${SLOW * 1000}ms`), () => sleep(SLOW * 1000)),
    outcomes: /^ok$/,
  },
  "a long stream, with progress": {
    ...timed(SLOW, fault("slow-with-progress", { by: `${SLOW * 1000}ms` }), () => sleep(SLOW * 1000), {
      options: () => ({ onprogress() {} }),
    }),
    outcomes: /^ok$/,
  },
  "a tool raises": {
    model: fault("tool-raises", { tool: "get_order" }),
    outcomes: /^isError.*(join|items)/,
    cause: (_lab, round) => round({ args: () => ({ id: "corrupt" }) }),
  },
  "a tool raises on a third of its calls": {
    model: fault("tool-raises", { tool: "get_order", share: 1 / 3 }),
    outcomes: /^isError.*(join|items).*\nok$/,
    cause: (_lab, round) => round({ args: (index) => ({ id: index % 3 ? "1" : "corrupt" }) }),
  },
  "a tool returns isError": {
    model: fault("tool-error", { tool: "get_order" }),
    outcomes: /^isError.*locked/,
    cause: (_lab, round) => round({ args: () => ({ id: "locked" }) }),
  },
  "an unknown tool": {
    // The agent still has the old name.
    model: {
      ...fault("unknown-tool-in-result"),
      changes: [{ at: "1m", deploy: { rename: { get_order: "find_order" } } }, { rollback: { signal: false } }],
    },
    outcomes: /^isError.*(not found|Unknown tool)/,
    cause: (_lab, round) => round({ tool: "find_order" }),
  },
  "unfit arguments": {
    model: change({ deploy: { require: { get_order: "region" }, signal: false } }),
    outcomes: /^isError.*validation/,
    cause: (_lab, round) => round({ args: () => ({}) }),
  },
  "an expired token": {
    model: fault("token-expired"),
    outcomes: /^401$/,
    async cause(lab, round, agent) {
      agent.token = await lab.token({ expires: "-1h" });
      await round();
    },
  },
  "a token without the scope": {
    model: fault("scope-missing"),
    outcomes: /^40[13]$/,
    async cause(lab, round, agent) {
      agent.token = await lab.token({ scope: "profile" });
      await round();
    },
  },
  "the caller cancels, and hangs up": {
    model: slowOrders("90s"),
    outcomes: /^-32001$/,
    cause(lab, round, agent) {
      const patience = new AbortController();
      const giveUp = async () => {
        patience.abort();
        await notice();
        await agent.settled(ORDER_CALLS);
        await agent.client.close();
        await notice();
      };
      return held(lab, round, giveUp, { options: () => ({ signal: AbortSignal.any([patience.signal]) }) });
    },
  },
  "the caller hangs up without a word": {
    // The model's callers leave out the cancellation only on this revision.
    model: { ...slowOrders("90s"), server: { protocols: ["2026-07-28"] } },
    outcomes: /^-32000$/,
    cause: (lab, round, agent) => held(lab, round, () => agent.client.close().then(notice)),
  },
  "the gateway's rate limit": {
    model: fault("rate-limited"),
    outcomes: /^429$/,
    cause: (lab, round, agent) =>
      guarded(lab, round, { rateLimit: { average: 1, period: "1h", burst: 1 } }, () => agent.client.ping()),
  },
  "the gateway refuses the caller": {
    model: fault("firewall-blocks"),
    outcomes: /^403$/,
    cause: (lab, round) => guarded(lab, round, { ipAllowList: { sourceRange: ["127.0.0.2/32"] } }),
  },
  "the server is not ready": {
    model: fault("not-ready"),
    outcomes: /^503$/,
    async cause(lab, round) {
      lab.maintenance(true);
      await lab.gateway.sees("DOWN");
      await round();
      lab.maintenance(false);
      await lab.gateway.sees("UP");
    },
  },
  "the server is down": {
    model: change({ stop: "server" }),
    outcomes: /^50[23]$/,
    async cause({ server, gateway }, round) {
      await server.stop();
      await gateway.sees("DOWN");
      await round();
      await server.start();
      await gateway.sees("UP");
    },
  },
  "a restart loses the session": {
    model: change({ restart: "server" }),
    outcomes: /^404$/,
    async cause({ server, gateway }, round) {
      await server.stop();
      await gateway.sees("DOWN");
      await server.start();
      await gateway.sees("UP");
      await round();
    },
  },
  "the gateway is down": {
    model: fault("gateway-down"),
    outcomes: /^fetch failed$/,
    async cause({ gateway }, round) {
      await gateway.stop();
      await round();
      await gateway.start();
    },
  },
};
