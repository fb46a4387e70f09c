import { Registry } from "prom-client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { evidenceIn } from "../../../src/mcp/convergence/evidence.js";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { startMonitor } from "../../../src/production/monitor/monitor.js";
import { DEFAULTS } from "../../../src/production/monitor/monitor-config.js";
import { instrumentClient } from "../../../src/production/wrappers/client.js";
import { TOOLS } from "./desk.js";
import { agentOf, connected, PAIRS, serveDesk, totals } from "./support.js";

const PATIENCE = { timeout: 30_000 };
const verdictOf = async (agent) => (await agent.audit())?.verdict;
const requestsOf = ({ registry }) => totals(registry, "mcp_client_requests_total", "method", "outcome");

describe.each(PAIRS)("client %i with server %i on %s", (major, serverMajor, protocol) => {
  test("gives each failure its outcome, in the request and in the task", async () => {
    const { url, state, close } = await serveDesk(serverMajor);
    const { agent, task } = await connected(major, protocol, url);
    const troubles = [
      ["auth_insufficient_scope", [403, { "www-authenticate": 'Bearer error="insufficient_scope"' }]],
      ["forbidden", [403, {}]],
      ["rate_limited", [429, {}]],
      ["protocol_error", [400, {}]],
      ["bad_framing", [200, { "content-type": "text/html" }, "<p>Sign in"]],
      ["bad_framing", [200, { "content-type": "application/json" }, "{"]],
      ["transport_error"],
    ];
    const expected = {};
    for (const [outcome, refusal] of troubles) {
      if (refusal) state.refusal = refusal;
      else close();
      expect(await task("find")).toBeInstanceOf(Error);
      expected[outcome] = (expected[outcome] ?? 0) + 1;
      expect(await totals(agent.registry, "agent_workflow_outcomes_total", "outcome")).toEqual(expected);
      expect((await requestsOf(agent))[`tools/call ${outcome}`]).toBe(expected[outcome]);
    }
  });

  test("keeps calls that run at once apart", async () => {
    const { agent, task } = await connected(major, protocol, (await serveDesk(serverMajor)).url);
    const faults = ["none", "error", "invalid", "unknown"];
    await Promise.all([...faults, ...faults].map((fault) => task("find", { fault })));
    const twice = { ok: 2, tool_error: 2, invalid_result: 2, unknown_tool: 2 };
    expect(await totals(agent.registry, "agent_workflow_outcomes_total", "outcome")).toEqual(twice);
  });

  test("counts a refused connection, whose verdict is never green", async () => {
    const { url } = await serveDesk(serverMajor, { refusal: [401, {}] });
    const { client, agent, transport } = agentOf(major, protocol, url);
    await expect(client.connect(transport)).rejects.toThrow();
    expect(await requestsOf(agent)).toEqual({ "connect auth_invalid_token": 1 });
    expect(await verdictOf(agent)).toBe("unverifiable");
  });

  test("works on stdio, at both ends", async () => {
    const { agent, call, task } = await connected(major, protocol, serverMajor);
    await task("find", { fault: "dependency" });
    await task("find", { fault: "hang" }, { timeout: 50 });
    const { metrics } = (await call("status")).structuredContent;
    for (const outcome of ["dependency_timeout", "timeout"])
      expect(metrics).toContain(`tool="find",outcome="${outcome}",protocol="${protocol}"} 1`);
    expect(await totals(agent.registry, "mcp_client_requests_total", "client", "protocol", "outcome")).toEqual({
      [`agent-1/1.0.0 ${protocol} ok`]: 3,
      [`agent-1/1.0.0 ${protocol} tool_error`]: 1,
      [`agent-1/1.0.0 ${protocol} timeout`]: 1,
    });
    expect(await verdictOf(agent)).toBe("converged");
  });
});

describe.each(PAIRS.filter(([, server, protocol]) => server === 1 || protocol === MODERN))(
  "the audit of client %i with server %i on %s",
  (major, serverMajor, protocol) => {
    test("follows a signal, a refresh and a lost stream", async () => {
      // The SDKs strip an annotation that they don't know.
      const tools = [{ ...TOOLS[0], annotations: { costHint: "low" } }, TOOLS[1]];
      const { url, state, signal, close } = await serveDesk(serverMajor, { tools });
      const { client, agent, refresh } = await connected(major, protocol, url);
      const exported = () => totals(agent.registry, "mcp_registry_convergence", "verdict");
      expect(await verdictOf(agent)).toBe("converged");
      expect(evidenceIn(JSON.parse(JSON.stringify(agent.evidence())))).toHaveProperty("protocolVersion", protocol);

      state.tools = [TOOLS[0]];
      await signal();
      await expect.poll(() => verdictOf(agent), PATIENCE).toBe("stale");
      await client.listTools();
      expect((await agent.audit()).reason).toBe("The client offers other tools than it discovered.");
      await refresh();
      expect(await verdictOf(agent)).toBe("converged");
      expect(await totals(agent.registry, "agent_tools_offered")).toEqual({ "": 1 });

      close();
      await expect.poll(() => verdictOf(agent), PATIENCE).toBe("unverifiable");
      expect(await exported()).toEqual({ unverifiable: 1 });
      await client.close();
      expect(await exported()).toEqual({});
    });

    test("finds by the monitor's digest a change that was never signalled", async () => {
      const { url, state, metrics } = await serveDesk(serverMajor);
      const vantages = [{ target: { url, protocol, timeout: 20_000 } }];
      const monitor = await startMonitor(
        { listen: "0", servers: [{ ...DEFAULTS, name: "desk", interval: 100, vantages }] },
        () => {},
      );
      onTestFinished(() => monitor.stop());
      const { agent } = await connected(major, protocol, url, { monitor: monitor.url });
      await vi.waitUntil(async () => (await agent.audit()) && agent.evidence().serverDigest, PATIENCE);
      expect(await verdictOf(agent)).toBe("converged");
      state.tools = [TOOLS[0]];
      await expect.poll(() => verdictOf(agent), PATIENCE).toBe("stale");
      // All the probe's listings are left out.
      expect((await totals(metrics.registry, "mcp_requests_total", "method"))["tools/list"]).toBe(1);
    });
  },
);

test("a server that declares signals and has no stream for them is unverifiable, unless a policy bounds it", async () => {
  const { url } = await serveDesk(2);
  expect(await verdictOf((await connected(1, LEGACY, url)).agent)).toBe("unverifiable");
  expect(await verdictOf((await connected(1, LEGACY, url, { maxAgeMs: 600_000 })).agent)).toBe("converged");
});

test("audits by itself, and counts the agents that share a registry", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const [{ url }, registry] = [await serveDesk(2), new Registry()];
  for (const _ of [1, 2]) await connected(2, MODERN, url, { registry });
  vi.advanceTimersByTime(30_000);
  expect(await totals(registry, "mcp_registry_convergence", "verdict")).toEqual({ converged: 2 });
});

test("a task tells a wrong answer, a fallback and a missing tool, and hands back what its work gave", async () => {
  const { agent, task } = await connected(2, MODERN, (await serveDesk(2)).url);
  await task("find", {}, { isRight: ({ structuredContent }) => structuredContent.total === 2 });
  await task("find", { fault: "error" }, { optional: true });
  expect(await agent.task({ tool: undefined }, () => "sorry")).toBe("sorry");
  await expect(agent.task({ tool: "find" }, () => Promise.reject("plain"))).rejects.toBe("plain");
  expect(await totals(agent.registry, "agent_workflow_outcomes_total", "outcome")).toEqual({
    wrong_answer: 1,
    ok: 1,
    contract_mismatch: 1,
    tool_error: 1,
  });
  expect(await totals(agent.registry, "agent_fallbacks_total", "tool")).toEqual({ find: 1 });
});

test("refuses a missing label, and a client that it has already", () => {
  const { client } = agentOf(1, LEGACY, 1);
  expect(() => instrumentClient(client, { server: "desk" })).toThrow('"workflow" must be a name');
  expect(() => instrumentClient(client, { server: "desk", workflow: "w" })).toThrow("instrumented already");
});
