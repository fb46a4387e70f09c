import { join } from "node:path";
import { defineFault, defineScenario, explain, InputError, run, toolError } from "mcp-firedrill";
import { testScenarios } from "mcp-firedrill/vitest";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { firedrill, folderWith } from "../support/cli.js";

const SHORT = { protocols: ["2025-11-25"], traffic: "10/m" };

const onCalls = (decision, layer = "handler") =>
  defineFault({
    name: "mine",
    layer,
    arm:
      () =>
      ({ method }) =>
        method === "tools/call" ? decision : undefined,
  });

const scenarioWith = (fault, expect = [{ page: "service" }]) =>
  defineScenario({ name: "in-code", ...SHORT, faults: [{ fault, for: "15m" }], duration: "30m", expect });

const runWith = (...args) => run({ scenarios: [scenarioWith(...args)] });

const failing = onCalls({ result: () => toolError("no") });

afterEach(() => vi.useRealTimers());

describe("a fault written in code", () => {
  test("is a closure over the test's own variables, and lives in virtual time", async () => {
    const times = [];
    const fault = defineFault({
      name: "counted",
      layer: "handler",
      arm: () => (exchange) => {
        times.push(Date.now());
        return exchange.method === "tools/call" ? { result: () => toolError("no") } : undefined;
      },
    });
    expect(await runWith(fault)).toPassDrill();
    expect(new Date(times[0]).toISOString()).toMatch(/^2027-01-04T10:10/);
    expect(times.at(-1) - times[0]).toBeGreaterThan(14 * 60_000);
  });

  test("gives the report that the same shipped fault gives in a worker", async () => {
    const [inCode, shipped] = await Promise.all([
      runWith(onCalls({ delay: 40_000 })),
      run({
        scenarios: [{ ...scenarioWith(failing), faults: [{ fault: "slow-handler", by: "40s", for: "15m" }] }],
      }),
    ]);
    expect(inCode).toPassDrill();
    for (const key of ["alerts", "notifications", "outcomes", "statuses"])
      expect(inCode.scenarios[0][key]).toEqual(shipped.scenarios[0][key]);
  });

  test.each([{ transport: "stdio" }, { credentials: { oauth: { grant: "authorization_code" } } }])(
    "works with %j",
    async (access) => expect(await run({ scenarios: [{ ...scenarioWith(failing), ...access }] })).toPassDrill(),
  );

  test("may alter a result in place, and the fake is well again when it lifts", async () => {
    const inPlace = onCalls({ result: (result) => Object.assign(result, { isError: true }) });
    const scenario = {
      ...scenarioWith(inPlace),
      duration: "45m",
      expect: [{ page: "service", resolves_within: "15m" }],
    };
    expect(await run({ scenarios: [scenario] })).toPassDrill();
  });

  test("that only copies what it gets has touched nothing", async () => {
    const idle = onCalls({ result: (result) => ({ ...result }), reply: (reply) => ({ ...reply }) });
    expect(await runWith(idle, ["quiet"])).toBreakAt("wire");
  });

  test.each([
    [
      "throws only under an SDK client",
      { layer: "client", arm: () => (exchange) => exchange.method === "tools/list" && exchange.no.such },
    ],
    ["throws in a rewrite", onCalls({ result: (result) => result.no.such })],
    ["forgets to return", onCalls({ result: () => {} })],
    ["is async", { arm: () => async () => ({ delay: 5 }) }],
  ])("that %s rejects the run", async (_, fault) => {
    await expect(runWith({ name: "mine", layer: "handler", ...fault })).rejects.toThrow('the fault "mine" threw');
  });
});

describe("the test's own timers", () => {
  const globals = () => ["setTimeout", "Date", "fetch", "performance"].map((name) => globalThis[name]);

  test("stand still while they are fake, and still work afterwards", async () => {
    const expected = await runWith(failing);
    vi.useFakeTimers({ now: 1000 });
    const [before, fired] = [globals(), vi.fn()];
    setTimeout(fired, 50);
    expect(await runWith(failing)).toEqual(expected);
    expect(await run({ scenarios: [{ name: "fresh", ...SHORT, traffic: "7/m", expect: ["quiet"] }] })).toPassDrill();
    expect([Date.now(), vi.getTimerCount(), fired.mock.calls.length]).toEqual([1000, 1, 0]);
    expect(globals()).toEqual(before);
    vi.advanceTimersByTime(50);
    expect(fired).toHaveBeenCalledOnce();
  });

  test("are real during a recording, and can be made fake in the middle of one", async () => {
    const [real, startedAt] = [globals(), Date.now()];
    let armed = () => {};
    const isRecording = new Promise((resolve) => {
      armed = resolve;
    });
    const report = runWith({
      ...failing,
      arm: (context) => {
        armed();
        return failing.arm(context);
      },
    });
    await isRecording;
    expect(globals()).toEqual(real);
    expect(Date.now() - startedAt).toBeLessThan(180_000);
    vi.useFakeTimers({ now: 5 });
    expect(await report).toPassDrill();
    expect(Date.now()).toBe(5);
    vi.useRealTimers();
    expect(globals()).toEqual(real);
    expect(Object.getOwnPropertyDescriptor(globalThis, "setTimeout").get).toBeUndefined();
  });
});

describe("bad input", () => {
  test("names the spot in the scenario", async () => {
    const scenario = { name: "typo", faults: [{ fault: "tool-error", tool: "read_tiket" }], expect: ["quiet"] };
    await expect(run({ scenarios: [scenario] })).rejects.toThrow(
      /^<typo>\.faults\[0\]\.tool: there is no tool named "read_tiket"\n.*read_ticket/,
    );
    const overStdio = { ...scenarioWith(onCalls({}, "edge")), transport: "stdio" };
    await expect(run({ scenarios: [overStdio] })).rejects.toThrow("which stdio doesn't have");
    expect(() => defineScenario({ name: "none", expect: [] })).toThrow(InputError);
    expect(() => defineFault({ ...failing, layer: "handlers" })).toThrow(/layer cannot be "handlers"/);
  });

  test.each([
    [{ rules: [] }, "names no file"],
    [{ rule: ["alerts.yml"] }, 'Did you mean "rules"'],
    [{ backend: "promtol" }, 'Did you mean "promtool"'],
  ])("includes %j, which would test something else", async (options, why) => {
    await expect(run({ scenarios: ["healthy"], ...options })).rejects.toThrow(why);
    expect(() => testScenarios({ scenarios: ["healthy"], ...options })).toThrow(why);
  });

  test("includes an empty selection, and one name twice", async () => {
    await expect(run({ scenarios: [] })).rejects.toThrow("no scenario was selected");
    await expect(run({ scenarios: ["healthy", { name: "healthy", expect: ["quiet"] }] })).rejects.toThrow(
      "two scenarios",
    );
  });
});

describe("the matchers", () => {
  let passed = {};
  beforeAll(async () => {
    passed = await runWith(failing);
  });
  const withStatus = (status) => ({ ...passed.scenarios[0], status });

  test("explain a failure in the command's words", async () => {
    const cwd = folderWith({
      "alerts.yml":
        "groups: [{name: g, rules: [{alert: Slow, expr: mcp_synthetic_ok == 0, for: 20m, labels: {severity: page}}]}]",
      "drill.yaml":
        "{protocols: [2025-11-25], traffic: 10/m, faults: [{fault: tool-error}], expect: [{page: service}]}",
    });
    const [rules, scenario] = [join(cwd, "alerts.yml"), join(cwd, "drill.yaml")];
    const [report, command] = await Promise.all([
      run({ scenarios: [scenario], rules: [rules] }),
      firedrill(["run", scenario, "--rules", rules]),
    ]);
    const [title, ...account] = explain(report.scenarios[0]).split("\n");
    expect(title).toBe("drill on 2025-11-25: the chain broke at the rule");
    expect(account.join("\n")).toMatch(/Shorten `for`.*replay: mcp-firedrill run/s);
    expect(command.stdout).toContain(account.join("\n"));
    expect(() => expect(report).toPassDrill()).toThrow(account.join("\n"));
    expect(report).not.toPassDrill();
    expect(report).toBreakAt("rule");
    expect(() => expect(report).toBreakAt("route")).toThrow("expected each run to break at the route");
  });

  test("fail on unknown, negated or not", () => {
    const unknown = withStatus("unknown");
    expect(() => expect(unknown).toPassDrill()).toThrow("unknown");
    expect(() => expect(unknown).not.toPassDrill()).toThrow("unknown");
    expect(() => expect(unknown).not.toBreakAt("rule")).toThrow("unknown");
  });

  test("don't hold under .not of what was never tested", () => {
    const [result] = passed.scenarios;
    const notFired = (changes) => () =>
      expect({ ...passed, scenarios: [{ ...result, ...changes }] }).not.toHaveFired("MCPForbiddenToolPresent");
    const unmet = (cause) => ({ status: "fail", expectations: [{ ...result.expectations[0], status: "fail", cause }] });
    const refusal = "expected no run to";
    expect(notFired(unmet("never"))).not.toThrow();
    expect(notFired(unmet("untouched"))).toThrow(refusal);
    expect(notFired(unmet("error"))).toThrow(refusal);
    expect(notFired({ status: "unknown", baseline: { state: "known", message: "later" } })).toThrow(refusal);
    expect(() => expect({ ...result, verdict: undefined }).not.toHaveVerdict("stale")).toThrow(refusal);
    const atRule = { ...withStatus("fail"), brokenLink: "rule" };
    expect(atRule).not.toBreakAt("evidence");
    expect(() => expect(atRule).not.toBreakAt("route")).toThrow(refusal);
  });

  test("hold of every result, or of none", () => {
    const mixed = [withStatus("pass"), withStatus("fail")];
    expect(() => expect(mixed).toPassDrill()).toThrow();
    expect(() => expect(mixed).not.toPassDrill()).toThrow("expected no run to pass");
    expect(passed).toHaveVerdict("converged");
    expect(() => expect(passed).toHaveVerdict("stale")).toThrow("expected each run to be stale");
  });

  test("know which alerts fired, and when", () => {
    const [{ name, labels }] = passed.scenarios[0].alerts;
    expect(passed).toHaveFired(name, { within: "15m", labels: { severity: labels.severity } });
    expect(passed).not.toHaveFired(name, { within: "1s" });
    expect(passed).not.toHaveFired(name, { labels: { severity: "none" } });
    expect(() => expect(passed).toHaveFired("MCPForbiddenToolPresent")).toThrow(`fired: ${name}`);
  });

  test("refuse what could only pass by accident", () => {
    expect(() => expect(passed).not.toHaveFired("MCPProbeFailling")).toThrow("MCPProbeFailing");
    expect(() => expect(passed).not.toBreakAt("rules")).toThrow('no link named "rules"');
    expect(() => expect([]).toPassDrill()).toThrow("at least one");
    expect(() => expect(Promise.resolve(passed)).not.toPassDrill()).toThrow("await it");
  });
});
