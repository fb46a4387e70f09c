import { readFile } from "node:fs/promises";
import { checkClient, explain } from "mcp-firedrill";
import { testClient } from "mcp-firedrill/vitest";
import { afterEach, describe, expect, test, vi } from "vitest";
import { connected, sdkAdapter } from "./sdk-adapters.js";

const outline = (results) => results.map(({ status, verdict }) => `${status} ${verdict}`);
const one = async (adapter, scenario) => (await checkClient(adapter, { scenarios: [scenario] }))[0];
const scenario = (parts) => ({ name: "habit", expect: ["quiet"], ...parts });
const removal = (at, name) => ({ at, deploy: { remove: [name] } });

/** Lists on a timer of its own, and ignores signals. */
const polling = (maxAge, period, keep = (tool) => tool) => ({
  name: "polling",
  maxAge,
  async connect({ url }) {
    const client = await connected("v2", { url });
    let tools = [];
    const refresh = async () => {
      tools = (await client.listTools()).tools.map(keep);
    };
    await refresh();
    setInterval(refresh, period);
    return { tools: () => tools };
  },
});

afterEach(() => vi.useRealTimers());

testClient(sdkAdapter("v2 pinned"));

// In the order: two pages, removal, addition, unfinished pagination, silent change, no listChanged.
describe("the official clients, as they come", () => {
  const SOUND = [...Array(4).fill("pass converged"), "pass stale", "pass unverifiable"];

  test("v1 reads one page", async () => {
    const results = await checkClient(sdkAdapter("v1"));
    expect(outline(results)).toEqual(
      SOUND.with(0, "fail incomplete").with(1, "fail incomplete").with(3, "fail incomplete"),
    );
    expect(explain(results[0])).toMatchInlineSnapshot(`
      "two-page-baseline on 2025-11-25: v1 is incomplete
        Discovery started, but never completed.
        it doesn't offer add_note and list_tickets
        A sound client does better: it is converged.
        next: Restart discovery once, from the first page.
        It doesn't speak 2026-07-28."
    `);
    expect(explain(results[4])).toMatchInlineSnapshot(`
      "same-name-changed-schema on 2025-11-25: v1 is stale
        The server's catalog differs from the client's.
        it has another definition of read_ticket, in inputSchema.properties.projectId and inputSchema.required
        A sound client does no better: it is stale. Only a refresh policy (\`maxAge\`, or \`--max-age\`) would help.
        It doesn't speak 2026-07-28."
    `);
  });

  test("v2 speaks 2025-11-25 by default, and lists before its stream is open", async () => {
    const results = await checkClient(sdkAdapter("v2"));
    expect(outline(results)).toEqual(SOUND.with(0, "fail unverifiable").with(3, "fail unverifiable"));
    expect(explain(results[0])).toMatch(/on 2025-11-25.*It listed before its notification stream was open/s);
    expect(outline(await checkClient(sdkAdapter("v2", { pause: 100 })))).toEqual(SOUND);
  });

  test("v2, pinned to 2026-07-28, does as well as a client can", async () => {
    const results = await checkClient(sdkAdapter("v2 pinned"));
    expect(outline(results)).toEqual(SOUND);
    expect(results.map(({ protocol }) => protocol)).toEqual(Array(6).fill("2026-07-28"));
  });

  test.each(["v1", "v2"])("%s ignores a signal unless it is given `listChanged`", async (sdk) => {
    const result = await one(sdkAdapter(sdk, { listens: false }), "notification-without-refresh");
    expect(result).toMatchObject({ status: "fail", verdict: "stale", soundVerdict: "converged" });
    expect(result.differences).toEqual(["it doesn't offer read_refund_policy"]);
    expect(result.evidence.notificationAt).not.toBeNull();
  });

  test("v2 opens no subscription by default", async () => {
    const result = await one(sdkAdapter("v2 pinned", { listens: false }), "two-page-baseline");
    expect(result).toMatchObject({ status: "fail", verdict: "unverifiable", evidence: { subscriptions: [] } });
    expect(explain(result)).toContain("Listen for change signals. If it refreshes on a timer instead");
  });

  describe.each(["v1", "v2", "v2 pinned"])("%s", (sdk) => {
    test("puts off its refresh for as long as signals keep coming", async () => {
      const times = [];
      const changes = Array.from({ length: 20 }, (_, i) => ({
        at: `${600_000 + i * 100}ms`,
        deploy: { version: `2.${i}` },
      }));
      const { evidence } = await one(sdkAdapter(sdk, { heard: () => times.push(Date.now()) }), scenario({ changes }));
      expect(times).toHaveLength(1);
      expect(Date.parse(evidence.discoveryStartedAt) - Date.parse(evidence.notificationAt)).toBe(300);
    });

    test("lets a slow, older listing overwrite a newer one", async () => {
      const late = {
        name: "late-listing",
        layer: "edge",
        arm:
          ({ clock }) =>
          () => ({
            reply: ({ message, ...reply }) => ({
              ...reply,
              body: (sink) =>
                clock.after(5000, () => {
                  sink.data(JSON.stringify(message));
                  sink.end();
                }),
            }),
          }),
      };
      const faults = [{ fault: late, at: "9m", for: "2m", method: "tools/list", callers: "agents", times: 1 }];
      const changes = [removal("10m", "add_note"), removal("10m1s", "list_tickets")];
      const result = await one(sdkAdapter(sdk), scenario({ faults, changes }));
      expect(result).toMatchObject({ status: "fail", verdict: "stale" });
      expect(result.differences).toEqual(["the server doesn't have list_tickets"]);
    });

    test("doesn't retry a refresh that failed", async () => {
      const heard = vi.fn();
      const faults = [{ fault: "gateway-down", at: "10m", for: "30s", method: "tools/list" }];
      const result = await one(
        sdkAdapter(sdk, { heard }),
        scenario({ faults, changes: [removal("10m1s", "add_note")] }),
      );
      expect(heard.mock.calls).toEqual([[expect.any(Error), null]]);
      expect(result).toMatchObject({ status: "fail", soundVerdict: "converged" });
    });

    test("stays deaf after the server restarts", async () => {
      const changes = [{ at: "5m", restart: "server" }, removal("10m", "add_note")];
      const result = await one(sdkAdapter(sdk), scenario({ changes }));
      expect(result).toMatchObject({ status: "fail", verdict: "stale", soundVerdict: "converged" });
      expect(result.evidence.subscriptions).toEqual([
        { acknowledgedAt: expect.any(String), closedAt: expect.any(String) },
      ]);
    });
  });

  test("v2 answers from its cache while a ttlMs runs, which the protocol permits", async () => {
    const lazy = {
      name: "lazy",
      async connect(server) {
        const client = await connected("v2 pinned", server);
        return { tools: async () => (await client.listTools()).tools };
      },
    };
    const changes = [{ at: "10m", deploy: { remove: ["add_note"], signal: false } }];
    const cached = await one(lazy, scenario({ server: { ttl: "1h" }, changes }));
    expect(cached).toMatchObject({ status: "pass", verdict: "stale", reason: expect.stringContaining("permits") });
    expect(await one({ ...lazy, maxAge: "1m" }, scenario({ changes }))).toHaveVerdict("converged");
  });
});

describe("a team's own client", () => {
  test("converges everywhere by polling, on the global fetch and beside the test's fake timers", async () => {
    vi.useFakeTimers({ now: 0 });
    expect(outline(await checkClient(polling("5m", 300_000)))).toEqual(Array(6).fill("pass converged"));
    expect([Date.now(), vi.getTimerCount()]).toEqual([0, 0]);
  });

  test.each([
    ["5m", 600_000],
    // In step with the looks, at each of which its listing is 30 seconds old.
    ["30s", 60_000],
    ["1h", 2 ** 31 - 1],
  ])("is held to the maxAge of %s that it declares", async (maxAge, period) => {
    const result = await one(polling(maxAge, period), "no-list-changed");
    expect(result).toMatchObject({ status: "fail", verdict: "unverifiable", soundVerdict: "converged" });
    expect(explain(result)).toContain("longer than its policy allows");
  });

  test("is told to declare a timer that it has", async () => {
    const result = await one(polling(undefined, 300_000), "two-page-baseline");
    expect([result.status, explain(result)]).toEqual(["fail", expect.stringContaining("give that period as `maxAge`")]);
  });

  test("may keep only some fields, but must keep the arguments", async () => {
    const few = ({ name, inputSchema }) => ({ name, inputSchema });
    expect(await one(polling("5m", 300_000, few), "same-name-changed-schema")).toHaveVerdict("converged");
    const blank = (tool) => ({ ...tool, inputSchema: { type: "object" } });
    expect(await one(polling("5m", 300_000, blank), "two-page-baseline")).not.toPassDrill();
    await expect(
      one(
        polling("5m", 300_000, ({ name }) => name),
        "healthy",
      ),
    ).rejects.toThrow("name and inputSchema");
  });

  test("fails if it follows signals, but keeps the definition of each name that it knows", async () => {
    const connect = async (server) => {
      const client = await sdkAdapter("v2 pinned").connect(server);
      const first = client.tools();
      return { tools: () => client.tools().map((tool) => first.find(({ name }) => name === tool.name) ?? tool) };
    };
    expect(await one({ name: "by name", connect }, "same-name-changed-schema")).toMatchObject({
      status: "fail",
      reason: expect.stringContaining("Once the change was signalled"),
      differences: [expect.stringContaining("read_ticket, in inputSchema.properties.projectId")],
    });
  });

  test("fails for losing tools, even where every client is stale", async () => {
    const forgetful = {
      name: "forgetful",
      connect: async (server) => ({ ...(await sdkAdapter("v2").connect(server)), tools: () => [] }),
    };
    const result = await one(forgetful, "same-name-changed-schema");
    expect(result).toMatchObject({ status: "fail", verdict: "stale", soundVerdict: "stale" });
  });

  test("is unknown, never a pass, if it doesn't list the tools", async () => {
    const results = await checkClient({ name: "idle", connect: async () => ({ tools: () => [] }) });
    expect(outline(results)).toEqual(Array(12).fill("unknown unverifiable"));
  });

  test("may do real I/O while it connects, but reaches no other server", async () => {
    const connect = async (server) => {
      await readFile(import.meta.filename);
      await expect(fetch("https://other.example/")).rejects.toThrow("only https://mcp.example/mcp can be reached");
      return sdkAdapter("v2 pinned").connect(server);
    };
    expect(await one({ name: "slow", connect }, "two-page-baseline")).toPassDrill();
  });
});
