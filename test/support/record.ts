import { openCache } from "../../src/base/cache.js";
import { parseYaml } from "../../src/base/document.js";
import { RecorderPool } from "../../src/record/pool.js";
import { recordAll } from "../../src/record/record-all.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { parseScenario } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";

/** The runs of a scenario given as YAML text, under the reference config with any changes. */
export function runsOf(text, { seed = 1, ...config } = {}) {
  const file = "scenario.yaml";
  return planRuns([parseScenario(parseYaml({ file, text }), file)], { ...referenceConfig(), ...config }, seed);
}

export async function recorded(runs, record = undefined) {
  const all = [];
  for await (const one of recordAll(runs, record)) all.push(one);
  return all;
}

/** Records each set-up once, however many tests ask for it. Call `close` at the end. */
export function sharedRecorder() {
  const pool = new RecorderPool();
  const cache = openCache();
  const recordings = new Map();
  function record(setup) {
    const key = JSON.stringify(setup);
    if (!recordings.has(key)) recordings.set(key, pool.record(setup, cache));
    return recordings.get(key);
  }
  return { record, close: () => pool.close() };
}

/** A recording's exchanges as objects, narrowed to those with these fields. */
export function rowsOf({ exchanges }, fields = {}) {
  const fits = exchanges.kinds.map((kind) => Object.entries(fields).every(([name, value]) => kind[name] === value));
  return [...exchanges.kind].flatMap((id, row) =>
    fits[id]
      ? { ...exchanges.kinds[id], start: exchanges.start[row], end: exchanges.end[row], weight: exchanges.weight[row] }
      : [],
  );
}

export const eventsOf = ({ events }, type) => events.filter((event) => event.type === type);
