import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, test } from "vitest";
import { reference } from "../../mcp/probe/support.js";
import { alerting, drilling, ENDLESS, firing, mockStack } from "./mock-stack.js";
import { call, command, filesIn, until } from "./support.js";

const GO = ["--yes", "--json"];
const messagesOf = ({ json }) => json.scenarios[0].expectations.map(({ message }) => message).join("\n");

describe.concurrent("before it starts", () => {
  test("a dry run shows who would be paged, and does nothing", async ({ expect }) => {
    const { done, server, stack } = await drilling(["--dry-run"]);
    const { code, stdout, stderr } = await done;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("server-error, from 0s for 30m");
    expect(stdout).toContain(`, in front of ${server.url}`);
    expect(stdout).toMatch(
      /REALLY.*\n +service-page \(pagerduty\): ProbeFailing\n +payments \(opsgenie\): ProbeFailing\n\w/,
    );
    expect(stdout).toMatch(/Calls to add_note can change data/);
    expect(server.calls).toEqual([]);
    expect(stack.requests.filter(({ line }) => !line.startsWith("GET"))).toEqual([]);
  });

  test("an empty stdio command doesn't drill the upstream instead", async ({ expect }) => {
    const { done } = await drilling(["--dry-run", "--"]);
    expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining("no command after --") });
  });

  test("without --yes or a terminal, it shows the plan and stops", async ({ expect }) => {
    const { done, server } = await drilling([]);
    expect(await done).toMatchObject({ code: 2, stderr: expect.stringMatching(/Paging.*add --yes/s) });
    expect(server.calls).toEqual([]);
  });

  test.for([
    ["no", 3, "was not confirmed"],
    ["yes", 3, "a fault is on"],
  ])("on a terminal it asks, and is told %s", async ([answer, code, words], { expect }) => {
    const env = { NODE_OPTIONS: "--import data:text/javascript,process.stdin.isTTY=true" };
    const { child, says, done, server } = await drilling([], { env });
    await says(/Type "yes"/);
    expect(server.calls).toEqual([]);
    child.stdin.write(`${answer}\n`);
    await says(new RegExp(words));
    if (answer === "yes") child.kill("SIGINT");
    expect((await done).code).toBe(code);
  });

  test.for([
    ["the upstream is not healthy", ({ server }) => Object.assign(server, { down: true })],
    ["ProbeFailing.* is firing with no fault", ({ stack }) => stack.alerts.push(firing("ProbeFailing"))],
    ["ProbeFailing.* is pending", ({ stack }) => stack.alerts.push({ ...firing("ProbeFailing"), state: "pending" })],
  ])("it refuses when %s", async ([why, prepare], { expect }) => {
    const result = await (await drilling(GO, { prepare })).done;
    expect(result.code).toBe(3);
    expect(messagesOf(result)).toMatch(new RegExp(why));
    expect(result.stderr).not.toContain("a fault is on");
  });

  test.for([
    [["--call", "add_note"], /but it changes data/],
    [["--silence", "--match", "job!=x"], /would silence the whole stack/],
    [["--silence", "--match", 'job=~".+",severity=page'], /would silence the whole stack/],
    [["--tool", "read_tickets"], /Did you mean "read_ticket"/],
  ])("it refuses %j", async ([flags, why], { expect }) => {
    const { done, server } = await drilling([...GO, ...flags]);
    expect(await done).toMatchObject({ code: 2, stderr: expect.stringMatching(why) });
    expect(server.calls).toEqual([]);
  });
});

describe.concurrent("--silence pages nobody", () => {
  const SILENCE = [...GO, "--silence", "--linger", "0", "--match"];
  const probe = alerting("ProbeFailing", "mcp_synthetic_ok == 0");
  const prepare = ({ stack }) => stack.alerts.push(firing("Watchdog", { severity: "none", cluster: "staging" }));
  const summed = alerting("Summed", "sum(probe_success) == 0");

  test.for([
    ["server=biling", [probe], 'no series or rule has server="biling"'],
    ["server=billing", [summed], "would miss Summed, whose alerts lack the label server"],
    ["cluster=staging", [probe, alerting("Watchdog", "vector(1)", "none")], "would cover Watchdog"],
  ])("so it refuses %s", async ([match, rules, why], { expect }) => {
    const { done, stack } = await drilling([...SILENCE, match], { rules, prepare });
    const result = await done;
    expect([result.code, messagesOf(result), stack.silences]).toEqual([3, expect.stringContaining(why), []]);
  });

  test("so it names a rule that can escape, and lifts the faults once that is pending", async ({ expect }) => {
    const { says, done, stack } = await drilling([...SILENCE, "server=billing"], { rules: [probe, summed] });
    await says(/REALLY notify:\n +service-page \(pagerduty\): Summed\n.*a fault is on/s);
    stack.alerts.push({ ...firing("Summed"), state: "pending" });
    expect(messagesOf(await done)).toMatch(/^aborted: Summed.* the silence doesn't cover it/);
  });

  test("so it stays while an alert may be on its way", async ({ expect }) => {
    const scenario = "duration: 5s\nfaults: [{ fault: server-error, at: 0s, for: 5s }]\nexpect: [quiet]";
    const { done } = await drilling([...SILENCE, "server=billing"], { scenario });
    expect((await done).json.notes.join()).toMatch(/The silence own-1 stays until \S+, as the fault may still/);
  });
});

describe.concurrent("all faults lift, and traffic keeps flowing", () => {
  const crashing = { NODE_OPTIONS: "--import data:text/javascript,process.on('SIGUSR2',()=>null.argument)" };
  test.for([
    ["SIGINT was received", ({ child }) => child.kill("SIGINT")],
    ["SIGTERM was received", ({ child }) => child.kill("SIGTERM")],
    ["an error in the drill's own logic", ({ child }) => child.kill("SIGUSR2")],
    ["the abort condition queue > 9 is met", ({ stack }) => stack.series.push({})],
    ["queue > 9 could not be evaluated", ({ stack }) => Object.assign(stack, { warnings: ["a store is down"] })],
    ["NodeDown.* a page that the scenario doesn't expect", ({ stack }) => stack.alerts.push(firing("NodeDown"))],
    ["could not be read", ({ stack }) => Object.assign(stack, { isDown: true })],
  ])("when: %s", async ([why, cause], { expect }) => {
    const rules = [alerting("NodeDown", "node_up == 0"), alerting("ProbeFailing", "mcp_synthetic_ok == 0")];
    const conditions = why.includes("queue") ? ["--abort-if", "queue > 9"] : [];
    const drill = await drilling([...GO, ...conditions, "--linger", "forever"], { env: crashing, rules });
    await drill.says(/a fault is on/);
    expect(await drill.status()).toBe(500);
    cause(drill);
    await drill.says(/The proxy passes traffic until it is stopped/);
    expect(await drill.status()).toBe(200);
    drill.child.kill("SIGINT");
    const result = await drill.done;
    expect(result.code).toBe(3);
    expect(messagesOf(result)).toMatch(new RegExp(`^aborted: .*${why}`));
  });

  test("and a report that cannot be written loses no result", async ({ expect }) => {
    const drill = await drilling([...GO, "--junit", "scenario.yaml/r.xml"]);
    await drill.says(/a fault is on/);
    drill.child.kill("SIGHUP");
    const result = await drill.done;
    expect([result.code, messagesOf(result)]).toEqual([2, expect.stringContaining("aborted: SIGHUP")]);
  });

  test("at the time limit, whatever the scenario says", async ({ expect }) => {
    const drill = await drilling([...GO, "--time-limit", "1s"]);
    await drill.says(/server-error, from 0s for 1s/);
    await drill.says(/no fault is on/);
    expect(await drill.status()).toBe(200);
  });

  test.for([
    ["an abort", "30m"],
    ["the time limit", "1s"],
  ])(
    "and after %s, a client is told to drop the catalog of an unannounced deployment",
    async ([end, limit], { expect }) => {
      const drill = await drilling(["--time-limit", limit, "--linger", "forever"], {
        env: { NODE_OPTIONS: "--import data:text/javascript,process.stdin.isTTY=true" },
        scenario:
          "changes: [{ at: 0s, deploy: { rename: { read_ticket: v2 }, signal: false } }]\nexpect: [{ page: service }]",
      });
      await drill.says(/Type "yes"/);
      const client = new Client({ name: "agent", version: "1" });
      const heard = [];
      client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
      let isListening = false;
      const watched = async (url, init) => {
        const reply = await fetch(url, init);
        isListening ||= init.method === "GET";
        return reply;
      };
      await client.connect(new StreamableHTTPClientTransport(new URL(await drill.proxy()), { fetch: watched }));
      await until(() => isListening);
      drill.child.stdin.write("yes\n");
      await drill.says(/a fault is on/);
      if (end === "an abort") drill.child.kill("SIGINT");
      await until(() => heard.length > 0);
      expect(heard).toEqual(["notifications/tools/list_changed"]);
      await client.close();
      drill.child.kill("SIGKILL");
    },
  );

  test("when the upstream itself fails", async ({ expect }) => {
    const drill = await drilling([...GO, "--linger", "0"], {
      scenario: "faults: [{ fault: server-error, at: 0s }, { fault: tool-error, at: 0s, for: 2s }]\nexpect: [quiet]",
    });
    await drill.says(/a fault is on/);
    drill.server.down = true;
    expect(messagesOf(await drill.done)).toMatch(/^aborted: the upstream is not healthy/);
  });
});

describe.concurrent("while it runs", () => {
  test("its silence is narrow, expires, and outlasts an abort", async ({ expect }) => {
    const drill = await drilling([...GO, "--silence", "--match", 'job=billing,env=~"stag.*"', "--linger", "0"]);
    await drill.says(/a fault is on/);
    await drill.status();
    drill.child.kill("SIGINT");
    expect((await drill.done).json.notes.join()).toContain("The silence own-1 stays until");
    const [{ matchers, endsAt }] = drill.stack.silences;
    expect(matchers).toEqual([
      { name: "job", value: "billing", isRegex: false, isEqual: true },
      { name: "env", value: "stag.*", isRegex: true, isEqual: true },
    ]);
    expect(Date.parse(endsAt) - Date.now()).toBeLessThan(3.6e6);
  });

  test("it is on loopback, has no path of its own, and calls only read-only tools", async ({ expect }) => {
    const scenario = "faults: [{ fault: tool-error, at: 0s, tool: add_note }]\nexpect: [quiet]";
    const { proxy, server, says } = await drilling([...GO, "--traffic", "20/s"], { scenario });
    const { hostname, origin } = new URL(await proxy());
    expect(hostname).toBe("127.0.0.1");
    await says(/a fault is on/);
    for (const path of ["/", "/metrics", "/faults"]) expect((await fetch(origin + path)).status).toBe(404);
    await until(() => server.calls.length > 10);
    expect(new Set(server.calls)).toEqual(new Set(["read_ticket"]));
  });

  test("it sends each credential to its own server, and writes no token, argument or result", async ({ expect }) => {
    const env = { MCP: "canary-mcp", PROM: "canary-prom", TENANT: "team-a" };
    const flags = `--yes --verbose --junit r.xml --markdown r.md --linger 0 --token-env MCP --prometheus-token-env PROM
      --prometheus-header-env X-Scope-OrgID=TENANT --call read_ticket --arguments {"ticketId":"canary-own"} --up-to rule`;
    const drill = await drilling(flags.split(/\s+/), {
      scenario: "faults: [{ fault: invalid-output, at: 0s }]\nexpect: [{ page: service }]",
      fake: "credentials: { token: canary-mcp }",
      env,
    });
    await drill.says(/a fault is on/);
    const headers = { authorization: "Bearer canary-mcp" };
    const reply = await call(await drill.proxy(), "read_ticket", { headers, args: { ticketId: "canary-client" } });
    expect(await reply.text()).toContain("unexpected");
    drill.stack.alerts.push(firing("ProbeFailing", { url: "https://x.example/?key=canary-prom" }));
    await drill.says(/is firing/);
    drill.child.kill("SIGINT");
    const { stdout, stderr } = await drill.done;
    const files = readdirSync(drill.cwd).sort();
    expect(files).toEqual(["r.md", "r.xml", "scenario.yaml"]);
    expect([stdout, stderr, ...files.map((file) => readFileSync(join(drill.cwd, file)))].join()).not.toMatch(
      /canary|Rück/,
    );
    for (const { line, headers } of drill.stack.requests) {
      const wanted = line.includes("/prom/") ? ["Bearer canary-prom", "team-a"] : [undefined, undefined];
      expect([headers.authorization, headers["x-scope-orgid"]]).toEqual(wanted);
    }
  });

  test("on stdio, its client gets only the server's messages, faulty and then healthy", async ({ expect }) => {
    const cwd = filesIn({ "s.yaml": "faults: [{ fault: tool-error, at: 0s }]\nexpect: [{ page: service }]" });
    const flags = ["--yes", "--timeout", "1m", "--traffic", "none", ...(await mockStack()).flags];
    const { child, says, done } = command(
      ["drill", "s.yaml", ...flags, "--", process.execPath, reference("everything")],
      { cwd },
    );
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const echo = { name: "echo", arguments: { message: "hi" } };
    send(1, "initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "host", version: "1" },
    });
    await says(/a fault is on/);
    send(2, "tools/call", echo);
    await says(/"isError":true/);
    child.kill("SIGINT");
    await says(/aborted: SIGINT/);
    send(3, "tools/call", echo);
    await says(/Echo: hi/);
    child.stdin.end();
    const { code, stdout } = await done;
    expect(code).toBe(3);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).id),
    ).toEqual([1, 2, 3]);
  });
});

describe.concurrent("a game day", () => {
  const BRIEF =
    "duration: 2s\nfaults: [{ fault: server-error, at: 0s, for: 2s }]\nexpect: [{ page: service, within: 2s }]";
  const files = { "next.yaml": ENDLESS, "last.yaml": ENDLESS, "firedrill.yaml": "intervals: { scrape: 1s }" };
  const flags = ["next.yaml", "last.yaml", ...GO, "--linger", "0", "--up-to", "rule"];

  test("waits for an alert to end before the next scenario, and any abort ends them all", async ({ expect }) => {
    const drill = await drilling([...flags, "--abort-if", "queue > 9"], { scenario: BRIEF, files });
    await drill.says(/a fault is on/);
    // The next scenario would not mind a ticket, but for the one before.
    drill.stack.alerts.push(firing("ProbeFailing", { severity: "ticket" }));
    await drill.says(/next, 2 of 3\nWaiting, as ProbeFailing.* has not ended/);
    expect(await drill.status()).toBe(200);
    drill.stack.series.push({});
    const { code, json, stderr } = await drill.done;
    expect(stderr.match(/: a fault is on/g)).toHaveLength(1);
    expect(stderr.match(/REALLY be notified/g)).toHaveLength(1);
    expect(code).not.toBe(0);
    expect(json.scenarios.slice(1).map(({ expectations }) => expectations[0].message)).toEqual([
      "the abort condition queue > 9 is met",
      "the game day ended before this scenario, because the abort condition queue > 9 is met",
    ]);
  });

  test("an alert whose window still holds the scenario before earns no pass", async ({ expect }) => {
    const rules = [alerting("Burn", "avg_over_time(mcp_synthetic_ok[1h]) < 0.9")];
    const drill = await drilling(["next.yaml", ...GO, "--linger", "0", "--up-to", "rule"], {
      ...{ scenario: BRIEF, rules },
      files: { "next.yaml": BRIEF.replaceAll("2s", "15s"), "firedrill.yaml": "intervals: { scrape: 1s }" },
    });
    await drill.says(/next, 2 of 2.*a fault is on/s);
    await drill.status();
    drill.stack.alerts.push(firing("Burn"));
    const { json } = await drill.done;
    expect(json.scenarios[1].expectations).toMatchObject([
      { status: "unknown", wouldBe: "pass", message: expect.stringContaining("still held the scenario before") },
    ]);
  });
});
