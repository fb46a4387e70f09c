// node bench/sweep.js [--seeds 1-20] [--rates 2/s,200/s] [--protocols 2025-11-25,2026-07-28] [NAME…]
// Plays the library against the reference monitoring under each seed, rate and protocol version, and exits with 1
// if a run doesn't pass. `own` as a rate or a version leaves each scenario its own. Build first.
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { virtualBackend } from "../dist/src/check/run/backend.js";
import { loadMonitoring } from "../dist/src/check/run/monitoring.js";
import { PROTOCOLS } from "../dist/src/mcp/protocol/versions.js";
import { checkMessage } from "../dist/src/report/words/checks.js";
import { referenceConfig } from "../dist/src/setup/config/load.js";
import { rateSchema } from "../dist/src/setup/config/world.js";
import { planRuns } from "../dist/src/setup/scenario/runs.js";
import { resolveSelection } from "../dist/src/setup/scenario/selection.js";

const { values, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: "string", default: "1-20" },
    rates: { type: "string", default: "2/s,200/s" },
    protocols: { type: "string", default: "2025-11-25,2026-07-28" },
    margins: { type: "boolean", default: false },
  },
});

function seedsIn(range) {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
  if (!(Number(first) <= Number(last))) throw new Error(`"${range}" is neither a seed nor a range such as 1-20`);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(first) + i);
}

function configFor(rate, protocol) {
  if (protocol !== "own" && !PROTOCOLS.includes(protocol)) throw new Error(`there is no protocol version ${protocol}`);
  const config = referenceConfig();
  return {
    ...config,
    ...(names.length > 0 && { scenarios: names }),
    ...(protocol !== "own" && { protocols: [protocol] }),
    ...(rate !== "own" && { traffic: { ...config.traffic, rate: rateSchema.parse(rate) }, hasOwnRate: true }),
  };
}

/** The reference pins the version that a page names, and the sweep may play the scenario on another. */
function expectPlayedProtocol({ expect, protocol }) {
  for (const one of expect.filter(({ kind }) => kind === "told"))
    one.carries = one.carries.map((name) => (name.startsWith("protocol=") ? `protocol=${protocol}` : name));
}

/** When each alert fired and ended. Every recording varies with the seed, so this shows where that matters. */
function alertsDigest({ timeline }) {
  const times = timeline.alerts.map(({ rule, firedAt, endedAt }) => [rule, firedAt, endedAt]);
  return createHash("sha1").update(JSON.stringify(times)).digest("hex");
}

const seeds = values.seeds.split(",").flatMap(seedsIn);
const seedDependent = new Set();
let [total, failed] = [0, 0];

for (const rate of values.rates.split(",")) {
  for (const protocol of values.protocols.split(",")) {
    const config = configFor(rate, protocol);
    const { scenarios } = resolveSelection([], config);
    const digests = new Map();
    for (const seed of seeds) {
      const runs = planRuns(scenarios, config, seed);
      const plans = runs.map(({ plan }) => plan);
      for (const plan of plans) expectPlayedProtocol(plan);
      const judged = virtualBackend().judgeAll({ runs, monitoring: loadMonitoring(config, plans) }, {});
      let passed = 0;
      for await (const [{ plan }, { judgement }] of judged) {
        const { status, checks, record } = judgement;
        const title = `${plan.name} on ${plan.protocol}`;
        const digest = alertsDigest(record);
        if ((digests.get(title) ?? digest) !== digest) seedDependent.add(plan.name);
        digests.set(title, digest);
        if (status === "pass") passed++;
        for (const check of checks.filter((one) => one.status !== "pass" || (values.margins && one.margin >= 0)))
          console.log(`  ${check.status} ${title}: ${check.expected}: ${checkMessage(check, record)}`);
      }
      console.log(`seed ${seed}, rate ${rate}, protocol ${protocol}: ${passed} of ${runs.length} pass`);
      total += runs.length;
      failed += runs.length - passed;
    }
  }
}

if (seeds.length > 1) console.log(`Alerts whose times vary with the seed: ${[...seedDependent].join(", ") || "none"}`);
console.log(`${total - failed} of ${total} runs pass`);
process.exitCode = failed > 0 || total === 0 ? 1 : 0;
