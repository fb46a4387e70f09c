// The runs that an edit must also come through, beside those that were asked for.

import { parseYaml } from "../../base/document.js";
import type { Config } from "../../setup/config/config.js";
import { isControl, loadScenarios, parseScenario, type Scenario } from "../../setup/scenario/library.js";
import { spokenProtocols, unmetNeed } from "../../setup/scenario/needs.js";
import { planRuns, type Run } from "../../setup/scenario/runs.js";
import { resolveSelection } from "../../setup/scenario/selection.js";

/** Outages of under a minute, for which no edit may add an alert. */
const BLIPS = {
  errors: "faults: [{ fault: server-error, for: 59s }]",
  gateway: "faults: [{ fault: gateway-down, for: 59s }]",
  tokens: "faults: [{ fault: token-expired, for: 59s }]",
  tools: "faults: [{ fault: tool-raises, for: 59s }]",
  restart: "changes: [{ at: 10m, stop: server }, { at: 10m59s, start: server }]",
};

function blips(): Scenario[] {
  return Object.entries(BLIPS).map(([name, outage]) => {
    const text = `about: An outage of under a minute.\nduration: 30m\n${outage}\nexpect: [quiet]`;
    return parseScenario(parseYaml({ file: `blip-${name}`, text }), `blip-${name}`);
  });
}

/** The config's whole selection, and on one protocol version each, every other control that can happen to this server. */
export function guardRuns(config: Config, asked: Run[], seed: number): Run[] {
  const isNew = (known: { name: string }[]) => (one: Scenario) => !known.some(({ name }) => name === one.name);
  const played = asked.map(({ plan }) => plan);
  const selected = resolveSelection([], config).scenarios.filter(isNew(played));
  const spoken = spokenProtocols(config);
  const controls = loadScenarios([])
    .filter((scenario) => isControl(scenario) && !unmetNeed(scenario, config, spoken))
    .filter(isNew([...played, ...selected]));
  const others = planRuns([...controls, ...blips()], config, seed);
  return [
    ...planRuns(selected, config, seed),
    ...others.filter(({ plan }, i) => others[i + 1]?.plan.name !== plan.name),
  ];
}

const LARGER = 1.5;

/** On another seed, and where it meets a share of the calls, a fault is also made larger. */
export function variantsOf(run: Run): Run[] {
  const { plan, setup } = run;
  const reseeded = { ...setup, world: { ...setup.world, seed: setup.world.seed + 1 } };
  // A larger fault may rightly disturb someone whom the scenario wants left alone.
  const expect = plan.expect.filter((one) => one.kind === "told" && one.urgency === "page");
  if (expect.length === 0 || !setup.faults.some(({ scope }) => scope.share)) return [{ ...run, setup: reseeded }];
  const faults = setup.faults.map((fault) => {
    const { share } = fault.scope;
    return { ...fault, scope: { ...fault.scope, share: share && Math.min(1, share * LARGER) } };
  });
  return [
    { ...run, setup: reseeded },
    { ...run, plan: { ...plan, expect }, setup: { ...reseeded, faults } },
  ];
}
