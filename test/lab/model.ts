// What the model counts for a fault, by the steps that `run` takes.
import { parseYaml } from "../../src/base/document.js";
import { MINUTE } from "../../src/base/duration.js";
import { measure } from "../../src/model/metrics/measure.js";
import { parseScenario } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { recorded, sharedRecorder } from "../support/record.js";
import { comparedAs } from "./counts.js";

/** The fault starts at 10m. These minutes are steady, and leave out the SDK client's own call every ten. */
const [FROM, TO] = [13, 19];

/** Like the lab's agent, it keeps its session and its list of tools unless it is told of a change. */
const SCENARIO = { agents: [{ sdk: "v1", reconnect: false }], duration: "20m", expect: ["quiet"] };

export function openModel() {
  const { record, close } = sharedRecorder();

  /** For one minute. */
  async function counts(config, fault) {
    const file = "scenario.yaml";
    const scenario = parseScenario(parseYaml({ file, text: JSON.stringify({ ...SCENARIO, ...fault.model }) }), file);
    const [{ recording, healthy }] = await recorded(planRuns([scenario], config, 1), record);
    const families = config.metrics.families.map(({ name }) => name);
    const all = {};
    for (const { labels, times, values } of measure(recording, healthy, config, {
      epoch: 0,
      phase: 0,
      past: () => 0,
    })) {
      const at = (minute) => values[times.indexOf(minute * MINUTE)];
      if (labels.__name__ === "up" && at(TO)) all[`up{job="${labels.job}"}`] = at(TO);
      const name = comparedAs(labels.__name__, labels, families, fault);
      const rise = (at(TO) - (at(FROM) ?? 0)) / (TO - FROM);
      if (name && rise) all[name] = (all[name] ?? 0) + rise;
    }
    return all;
  }
  return { counts, close };
}
