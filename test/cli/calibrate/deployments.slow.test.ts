// `calibrate` on servers as they are deployed.
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { MeterProvider } from "@opentelemetry/sdk-metrics";
import { describe, expect, test } from "vitest";
import { declarationSchema } from "../../../src/setup/config/declaration.js";
import { declaredFamily } from "../../../src/setup/config/family.js";
import { mistakes } from "../../check/calibrate/oracle.js";
import { methodOf, randomness, randomServer } from "../../check/calibrate/ways.js";
import { atEnd, listening } from "../../real/drill/support.js";
import {
  BARE,
  backend,
  balancer,
  CALLS,
  FAILING,
  hasRaised,
  hasRun,
  LOOKUP,
  RAISING,
  REQUESTS,
  shop,
  statesIn,
  team,
} from "./shop.js";

const ALL_CALLS = [...LOOKUP, ...FAILING, ...RAISING];
const BY_STATUS = { tool: "$tool", status: { ok: "ok", else: "error" } };

describe.concurrent("calibrate", () => {
  test.each([1, 2, 3])("declares random server %i rightly", async (seed) => {
    const { families } = randomServer(randomness(seed));
    const [dependency, us] = [await backend(), team()];
    const server = await shop(families, { dependency });
    await us.calibrate(server, ...ALL_CALLS, ...dependency.options, "--live-url", `${server.origin}/healthz`);
    const { metrics, dependency_errors, dependency_timeout } = us.config();
    const declared = Object.entries(metrics).filter(([, { guess }]) => !guess);
    const found = declared.flatMap(([name, written]) => {
      const family = declaredFamily(name, declarationSchema.parse(written));
      return mistakes(
        family,
        families.find((one) => one.name === name),
        dependency_errors,
        true,
      );
    });
    expect([found, dependency_timeout]).toEqual([[], "3s"]);
    expect(declared.length).toBeGreaterThanOrEqual(4);
  });

  test("says what is blind, and assumes nothing that it didn't cause", async () => {
    const us = team();
    const { stdout } = await us.calibrate(await shop(), ...FAILING);
    expect(stdout).toMatch(/Layer +isError .*calls_total +handler +blind/s);
    expect(stdout).toContain("No metric counts a returned isError as a failure.");
    expect(stdout).toMatch(/Not tried: a raised error\..* Add --raising-call\./);
    expect(stdout).toMatch(/Not tried: a dependency's error.* Add --dependency\./);
    expect((await us.run("fast-burn")).status).toBe("fail");
    const raising = await us.run("fast-burn-raised");
    expect(raising.status).toBe("unknown");
    expect(JSON.stringify(raising)).toContain("--raising-call");
  });

  test("earns the pass that it measured, from a page that had no series", async () => {
    const [server, us] = [await shop([CALLS]), team()];
    expect(await server.meter.text()).toBe("\n");
    await us.calibrate(server, ...RAISING);
    expect((await us.run("fast-burn-raised")).status).toBe("pass");
  });

  test("takes no short timeout for a caller's hanging up", async () => {
    const [dependency, us] = [await backend(), team()];
    const server = await shop([CALLS], { dependency });
    // Only from just before the hang-ups, as a busy machine could make any call take this long.
    const isShort = () => server.requests.some(({ method }) => method === "notifications/cancelled");
    Object.defineProperty(dependency, "timeout", { get: () => (isShort() ? 300 : 3000) });
    await us.calibrate(server, ...LOOKUP, ...dependency.options);
    const { hang_ups, untried } = us.config().metrics.calls_total;
    expect([hang_ups, untried]).toEqual([undefined, expect.arrayContaining(["hang_ups"])]);
  });

  const replicas = () =>
    Promise.all(
      ["a", "b", "c"].map((pod) =>
        shop([{ ...CALLS, way: (story) => CALLS.way(story) && { ...CALLS.way(story), pod } }]),
      ),
    );

  test("adds up replicas behind a gateway, and declares the gateway's own family", async () => {
    const servers = await replicas();
    const gateway = await balancer(servers, [REQUESTS]);
    const jobs = { mcp: servers[0].page, edge: gateway.page };
    const scrape_configs = Object.entries(jobs).map(([job_name, url]) => ({
      job_name,
      static_configs: [{ targets: [new URL(url).host] }],
    }));
    const us = team(`${BARE}prometheus: { file: p.yml, job: edge, guess: true }`, {
      "p.yml": JSON.stringify({ scrape_configs }),
    });
    await us.calibrate(
      { ...gateway, page: servers.map(({ page }) => page) },
      ...ALL_CALLS,
      "--gateway-metrics",
      gateway.page,
    );
    const { metrics, prometheus } = us.config();
    expect(metrics.calls_total.labels).toEqual({ ...BY_STATUS, pod: "$replica" });
    expect(metrics.requests_total).toMatchObject({
      count: "edge",
      labels: { code: "$http_status" },
      target: { job: "edge" },
    });
    expect(metrics.requests_total.untried).toContain("own_answers");
    expect(prometheus).toEqual({ file: "p.yml", job: "mcp" });
  });

  test("writes nothing from one replica's page, and asks for the others", async () => {
    const [servers, us] = [await replicas(), team()];
    const before = us.files();
    const { code, stdout } = await us.calibrate({ ...(await balancer(servers)), page: servers[0].page });
    expect([code, us.files()]).toEqual([3, before]);
    expect(stdout).toContain("give the page of each");
  });

  test("refuses a page that is itself balanced", async () => {
    const [{ url, origin }, us] = [await balancer(await replicas()), team()];
    const { code, stderr } = await us.calibrate({ url, page: `${origin}/metrics` });
    expect([code, us.config().metrics]).toEqual([2, undefined]);
    expect(stderr).toContain("balanced over replicas");
  });

  test("reads a page behind a token, and names the option without it", async () => {
    const [server, us] = [await shop(undefined, { metricsToken: "page-token-0123456789" }), team()];
    const refused = await us.calibrate(server);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/401.*--metrics-token-env/s)]);
    const result = await us.calibrate(server, "--metrics-token-env", "PAGE_TOKEN", "--json");
    expect(statesIn(result)).toEqual({ calls_total: "measured", requests_total: "measured" });
  });

  test("reads OpenTelemetry's exporter", async () => {
    const exporter = new PrometheusExporter({ preventServerStart: true });
    const meter = new MeterProvider({ readers: [exporter] }).getMeter("shop");
    const operations = meter.createHistogram("mcp.server.operation.duration", {
      unit: "s",
      advice: { explicitBucketBoundaries: [0.1, 1] },
    });
    const requests = meter.createHistogram("http.server.request.duration", { unit: "ms" });
    const [server, us] = [await shop([]), team(`${BARE}profiles: [{ name: otel, guess: true }]`)];
    server.meter.count = (story) => {
      requests.record(story.ms, { "http.response.status_code": story.status });
      const failure = story.is === "is_error" || hasRaised(story) ? { "error.type": "tool_error" } : {};
      const tool = story.tool && { "gen_ai.tool.name": story.tool };
      if (methodOf(story))
        operations.record(story.ms / 1000, { "mcp.method.name": methodOf(story), ...tool, ...failure });
    };
    const page = await listening((request, response) => exporter.getMetricsRequestHandler(request, response));
    await us.calibrate({ ...server, page }, ...ALL_CALLS);
    const named = (start) => Object.entries(us.config().metrics).find(([name]) => name.startsWith(start))[1];
    expect(named("mcp_server_operation_duration")).toMatchObject({
      time: "handler",
      methods: "all",
      is_error: "failure",
      labels: { mcp_method_name: "$method", gen_ai_tool_name: "$tool" },
    });
    expect(named("http_server_request_duration")).toMatchObject({
      time: "http",
      unit: "ms",
      labels: { http_response_status_code: "$http_status", error_type: "$error_type" },
    });
  });

  test("waits for a page that shows each request late", async () => {
    const [server, us] = [await shop([CALLS]), team()];
    const { count } = server.meter;
    server.meter.count = (story) => setTimeout(count, 700, story);
    await us.calibrate(server, ...RAISING);
    expect(us.config().metrics.calls_total.labels).toEqual(BY_STATUS);
  });

  async function amongOthers(each, everyMs) {
    const [server, us] = [await shop(), team()];
    const others = () => {
      for (let i = 0; i < each; i++) server.meter.count({ is: "call", tool: "lookup", status: 200 });
    };
    const timer = setInterval(others, everyMs);
    atEnd(() => clearInterval(timer));
    return { us, result: await us.calibrate(server, ...ALL_CALLS, "--json") };
  }

  test("measures beside a little other traffic", async () => {
    const { us } = await amongOthers(1, 1500);
    expect(us.config().metrics.calls_total.labels).toEqual(BY_STATUS);
  });

  test("says when other traffic drowns it, and writes nothing", async () => {
    const { us, result } = await amongOthers(10, 20);
    expect(statesIn(result)).toEqual({ calls_total: "unexplained", requests_total: "unexplained" });
    expect(result.json.families[0].why).toContain("Other traffic drowned");
    expect([result.code, us.files()["firedrill.yaml"]]).toEqual([3, BARE]);
  });

  test("keeps comments and true declarations, and shows a false one as it replaces it", async () => {
    const errors = { name: "errors_total", way: (story) => (hasRaised(story) ? {} : undefined) };
    const kept = "  # By code.\n  requests_total: { count: http, labels: { code: $http_status } } # Ours.\n";
    const config = `# Our set-up.\n${BARE}metrics:\n${kept}  # From the wrapper.\n  calls_total:\n    count: handler\n    is_error: failure\n    labels: { tool: $tool, status: { ok: ok, else: error } }\n  errors_total: { count: handler, when: failed, is_error: failure }\ntraffic: { rate: 1/s } # Measured.\n`;
    const us = team(config.replaceAll("\n", "\r\n"));
    const { stdout } = await us.calibrate(await shop([CALLS, REQUESTS, errors]), ...FAILING);
    expect(stdout).toMatch(
      /calls_total: of 6 calls that returned isError.*\n {2}was: .*is_error: failure.*\n {2}now: .*is_error: success/,
    );
    for (const part of ["# Our set-up.\n", kept, "# From the wrapper.\n", "traffic: { rate: 1/s } # Measured.\n"])
      expect(us.files()["firedrill.yaml"]).toContain(part.replaceAll("\n", "\r\n"));
    // Nothing moved it, so all that is known is that it is blind to isError.
    expect(us.config().metrics.errors_total).toEqual({
      count: "handler",
      when: "failed",
      is_error: "success",
      guess: true,
    });
  });

  test("--check passes until a metric is renamed or counts otherwise, and writes nothing", async () => {
    const us = team();
    await us.calibrate(await shop(), ...ALL_CALLS);
    const before = us.files();
    const allSucceed = { ...CALLS, way: (story) => (hasRun(story) ? { tool: story.tool, status: "ok" } : undefined) };
    const check = async (calls) => us.calibrate(await shop([calls, REQUESTS]), ...ALL_CALLS, "--check");
    const [same, renamed, changed] = await Promise.all(
      [CALLS, { ...CALLS, name: "runs_total" }, allSucceed].map(check),
    );
    expect([same.code, renamed.code, changed.code, us.files()]).toEqual([0, 1, 1, before]);
    expect(renamed.stdout).toContain("calls_total: no metrics page has it.");
    expect(changed.stdout).toContain("calls_total: of 8 calls that raised an error");
  });
});

test("of several servers, it updates the one that is named, in files of its own", async () => {
  const traffic = (family) => `traffic: { rate: 1/s, guess: true, counted_by: ${family} }`;
  const servers = `servers:
  a: { target: { job: a }, ${traffic("calls_total")}, metrics: {} }
  b: { target: { job: b }, ${traffic("requests_total")}, metrics: {} }\n`;
  const [us, server] = [team(BARE + servers), await shop()];
  const before = us.config().servers;
  expect((await us.calibrate(server, ...ALL_CALLS)).stderr).toContain("--server a");
  await us.calibrate(server, ...ALL_CALLS, "--server", "a");
  expect(us.config().servers).toEqual({
    a: expect.objectContaining({
      sample: "firedrill.a.scrape.txt",
      server: "firedrill.a.manifest.yaml",
      traffic: { rate: "1/s", counted_by: "calls_total" },
    }),
    b: before.b,
  });
  // A count of HTTP requests is no count of tool calls.
  await us.calibrate(server, ...ALL_CALLS, "--server", "b");
  expect(us.config().servers.b).toMatchObject({ sample: "firedrill.b.scrape.txt", traffic: { guess: true } });
});
