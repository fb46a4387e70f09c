import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { loadConfig, parseConfig } from "../../src/setup/config/load.js";
import { loadScenarios, parseScenario, shippedScenarioNames } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { resolveSelection } from "../../src/setup/scenario/selection.js";
import { folderWith } from "../support/cli.js";
import { CORE } from "../support/core.js";

const OWN = "metrics: { calls_total: { count: handler } }\n";
const configOf = (text) => parseConfig({ file: "firedrill.yaml", text: text || "format: 1" }, { rules: ["rules.yml"] });
const namesOf = (config, named = []) => resolveSelection(named, config).scenarios.map(({ name }) => name);

describe("a run that names no scenario", { timeout: 60_000 }, () => {
  test.each(["", `${OWN}skip: []`])("plays all but the opt-in scenarios under %j", (text) => {
    const optIn = ["heartbeat-through-an-outage", "scrapes-fail"];
    expect(namesOf(configOf(text))).toEqual(shippedScenarioNames().filter((name) => !optIn.includes(name)));
  });

  test("with a team's own metrics, leaves out what is about the reference monitoring", () => {
    const names = namesOf(configOf(OWN));
    expect(names).toEqual(
      expect.arrayContaining([...CORE, "server-down", "fast-burn", "wrong-audience", "quiet-hour"]),
    );
    const ours = ["exit-at-start", "secrets-in-refusals", "monitor-dies", "slow-burn", "a-few-slow-calls"];
    expect(ours.filter((name) => names.includes(name))).toEqual([]);
    expect(namesOf(configOf(OWN), ours)).toEqual(ours);
  });

  test("keeps a scenario that the team has pinned", () => {
    expect(namesOf(configOf(`${OWN}alerts: { slow-burn: Burn }`))).toContain("slow-burn");
  });

  test("follows `scenarios` and `skip`, and counts what it left out", () => {
    const folder = folderWith({
      "firedrill.yaml": `${OWN}scenarios: [drills, healthy, wrong-audience, wrong-issuer]\nskip: [oauth]`,
      "drills/mine.yaml": "expect: [quiet]",
    });
    const config = loadConfig({ config: join(folder, "firedrill.yaml") });
    expect(namesOf(config)).toEqual(["mine", "healthy"]);
    expect([...resolveSelection([], config).skipped.get("skip")]).toEqual([["oauth", 2]]);
  });

  test("refuses a typo in `skip`", () => {
    expect(() => namesOf(configOf("skip:\n  - oautth"))).toThrow(/firedrill.yaml:2:.*"oautth".*"oauth"/s);
  });
});

describe("a team's load", () => {
  const ratesOf = (scenarios, text) => {
    const [{ setup }] = planRuns(scenarios, configOf(text), 1);
    return [setup.world.rate, ...setup.changes.flatMap(({ rate }) => rate ?? [])];
  };

  test.each([
    ["flapping-outage", "", [2]],
    ["chatty-agents", "", [0.2]],
    ["chatty-agents", "traffic: { rate: 6/m }", [0.1]],
    ["fast-burn-at-low-traffic", "traffic: { rate: 50/s }", [0.1]],
    ["quiet-hour", "traffic: { rate: 50/s }", [50, 0, 50]],
    ["traffic-surge", "traffic: { rate: 1/s }", [1, 2, 5, 10, 20, 35, 50]],
  ])("%s under %j runs at %j a second", (name, text, rates) => {
    expect(ratesOf(loadScenarios([name]), text)).toEqual(rates);
  });

  test("a scenario's default gives way to a team's rate, or to its metrics", () => {
    const scenarios = [scenarioOf("traffic: { default: 30/m }\nexpect: [quiet]")];
    expect(["", OWN, "traffic: { rate: 6/m }"].flatMap((text) => ratesOf(scenarios, text))).toEqual([0.5, 2, 0.1]);
  });

  test("a team's own scenario keeps the rate that it names", () => {
    const scenario = parseScenario(parseYaml({ file: "a.yaml", text: "traffic: 30/m\nexpect: [quiet]" }), "a.yaml");
    expect(ratesOf([scenario], "traffic: { rate: 50/s }")).toEqual([0.5]);
  });
});

const scenarioOf = (text, file = "a.yaml") => parseScenario(parseYaml({ file, text }), file);

test("a shipped scenario plays the same wherever its file is", () => {
  const config = configOf(`${OWN}traffic: { rate: 50/s }`);
  for (const shipped of loadScenarios(["flapping-outage", "traffic-surge", "fast-burn-at-low-traffic"])) {
    const copy = scenarioOf(readFileSync(shipped.file, "utf8"));
    expect(planRuns([copy], config, 1)[0].setup).toEqual(planRuns([shipped], config, 1)[0].setup);
  }
});

describe("what a scenario needs", () => {
  const SOME = "scenarios: [healthy, wrong-issuer, session-leak, exit-at-start, ping-refused, cache-hints-missing]\n";

  test.each([
    ["features: { oauth: false, stdio: false }", { oauth: 1, stdio: 1 }],
    ["features: { sessions: false }", { sessions: 1 }],
    ["protocols: [2026-07-28]", { sessions: 1, handshake: 1 }],
    ["protocols: [2025-06-18]", { "2026-07-28": 1 }],
  ])("is left out and counted under %s, unless it is named", (text, counts) => {
    const config = configOf(SOME + text);
    const { scenarios, skipped } = resolveSelection([], config);
    expect(Object.fromEntries(skipped.get("need"))).toEqual(counts);
    expect(scenarios).toHaveLength(6 - Object.keys(counts).length);
    expect(namesOf(config, config.scenarios)).toEqual(config.scenarios);
  });

  test("is read from its tags alone", () => {
    const folder = folderWith({
      "firedrill.yaml": "scenarios: [oauth]\nfeatures: { oauth: false }",
      "oauth/plain.yaml": "credentials: oauth\nexpect: [quiet]",
      "oauth/tagged.yaml": "tags: [oauth]\nexpect: [quiet]",
    });
    expect(namesOf(loadConfig({ config: join(folder, "firedrill.yaml") }))).toEqual(["plain"]);
  });

  test("is refused if no server could have it", () => {
    const scenario = scenarioOf("tags: [sessions, 2026-07-28]\nexpect: [quiet]");
    expect(() => planRuns([scenario], configOf(""), 1)).toThrow(/a.yaml:1:.*no protocol version/s);
  });

  test.each([
    ["healthy", "", ["2025-11-25", "2026-07-28"]],
    ["healthy", "protocols: [2025-06-18, 2026-07-28]", ["2026-07-28"]],
    ["flapping-outage", "protocols: [2025-03-26, 2025-06-18]", ["2025-06-18"]],
    ["error-inside-a-success", "protocols: [2026-07-28]", ["2026-07-28"]],
    ["session-leak", "protocols: [2025-06-18, 2026-07-28]", ["2025-06-18"]],
    ["cache-hints-missing", "protocols: [2025-11-25]", ["2026-07-28"]],
  ])("has %s under %j run on %j", (name, text, protocols) => {
    expect(planRuns(loadScenarios([name]), configOf(text), 1).map(({ plan }) => plan.protocol)).toEqual(protocols);
  });

  test.each([
    "name: mine\ncatalog: support-desk\nprotocols: [2025-06-18]",
    "protocols: [2025-06-18]\ntools: [{ name: read, definition: { inputSchema: { type: object } } }]",
  ])("takes the server's versions from %j", (server) => {
    const folder = folderWith({ "firedrill.yaml": "server: server.yaml", "server.yaml": server });
    const config = loadConfig({ config: join(folder, "firedrill.yaml") });
    const runs = planRuns(loadScenarios(["flapping-outage", "cache-hints-missing"]), config, 1);
    expect(runs.map(({ plan }) => plan.protocol)).toEqual(["2025-06-18", "2026-07-28"]);
    for (const { plan, setup } of runs) expect(setup.world.server.protocols).toContain(plan.protocol);
  });
});

describe("how soon an alert must resolve", () => {
  const HOUR = 3_600_000;
  const planOf = (scenario, text) => planRuns([scenario], configOf(text), 1)[0].plan;
  const limitOf = (...args) => planOf(...args).expect.find(({ kind }) => kind === "told").resolvesWithin;
  const [shipped, lasting] = loadScenarios(["fast-burn-barely", "ghost-tool"]);

  test("is the team's policy, for trouble that ends", () => {
    expect(limitOf(shipped, "")).toBeUndefined();
    expect(limitOf(shipped, "page: { resolves_within: 1h }")).toBe(HOUR);
    expect(limitOf(shipped, "ticket: { resolves_within: 1h }")).toBeUndefined();
    expect(limitOf(lasting, "page: { resolves_within: 1h }")).toBeUndefined();
    const both = "page: { resolves_within: 1h }\nexpect: { fast-burn-barely: { resolves_within: 2h } }";
    expect(limitOf(shipped, both)).toBe(2 * HOUR);
  });

  test("lengthens a scenario that would end too soon to tell", () => {
    const { duration, lifted } = planOf(shipped, "page: { resolves_within: 1h }");
    expect(duration).toBeGreaterThan(lifted + HOUR);
  });

  test("is what a team's own scenario says", () => {
    const own = scenarioOf("faults: [{ fault: tool-error }]\nexpect: [{ page: service, resolves_within: 2h }]");
    expect(limitOf(own, "page: { resolves_within: 1h }")).toBe(2 * HOUR);
  });
});
