// `calibrate` on ordinary ways of counting that look like others.
import { describe, expect, test } from "vitest";
import { methodOf } from "../../check/calibrate/ways.js";
import { BARE, backend, CALLS, FAILING, hasRaised, hasRun, LOOKUP, RAISING, rulesOf, shop, team } from "./shop.js";

const share = (matchers) => `sum(rate(requests_total{${matchers}}[5m])) / sum(rate(requests_total[5m])) > 0.1`;

async function calibrate(us, ...given) {
  const { code, stdout, stderr } = await us.calibrate(...given);
  expect(code, stdout + stderr).toBe(0);
}

describe.concurrent("calibrate", () => {
  async function withDependency(families) {
    const [dependency, us] = [await backend(), team()];
    await calibrate(us, await shop(families, { dependency }), ...LOOKUP, ...FAILING, ...dependency.options);
    return us;
  }

  test("takes no dependency's error for a raised one where the tool may have returned it", async () => {
    // The tool catches its dependency's errors. The wrapper counts by isError, and has no catch.
    const way = ({ is, tool }) =>
      hasRun({ is }) && is !== "raised" ? { tool, status: /error|timeout/.test(is) ? "error" : "ok" } : undefined;
    const us = await withDependency([{ ...CALLS, way }]);
    expect(us.config().dependency_errors).toBeUndefined();
    expect((await us.run("fast-burn-raised")).status).toBe("unknown");
  });

  test("takes it for one where a family that is blind to isError noticed it", async () => {
    const us = await withDependency([CALLS]);
    expect(us.config().dependency_errors).toBe("raised");
    expect((await us.run("fast-burn-raised")).status).toBe("pass");
  });

  test("times a timeout at the proxy, though the server is slow to answer after it", async () => {
    const [dependency, us] = [await backend(), team()];
    const server = await shop([CALLS], { dependency: { ...dependency, afterTimeout: 2500 } });
    await calibrate(us, server, ...LOOKUP, ...dependency.options);
    expect(us.config().dependency_timeout).toMatch(/^3s/);
  });

  test.each([false, true])("declares a middleware after the body parser at http (lenient: %s)", async (isLenient) => {
    const way = ({ is, status }) => (["malformed", "wrong_token"].includes(is) ? undefined : { code: String(status) });
    const us = team(BARE, { "rules.yml": rulesOf(share('code=~"5.."')) });
    await calibrate(us, await shop([{ name: "requests_total", way }], { isLenient }));
    expect(us.config().metrics.requests_total).toMatchObject({ count: "http", background: true });
    expect((await us.run("one-replica-failing")).status).toBe("pass");
  });

  test("takes the name of another tool for no sign of its failure", async () => {
    const way = ({ is, tool }) => (is === "unknown_tool" ? { tool: "other" } : hasRun({ is }) ? { tool } : undefined);
    const { stdout } = await team().calibrate(await shop([{ ...CALLS, way }]), "--call", "hours", ...FAILING);
    expect(stdout).toMatch(/handler +blind +seen /);
    expect(stdout).toContain("No metric counts a returned isError as a failure.");
  });

  test("takes a count of malformed bodies for no other failure", async () => {
    const us = team(BARE, { "rules.yml": rulesOf("rate(errors_total[5m]) > 0") });
    await calibrate(us, await shop([{ name: "errors_total", way: ({ is }) => (is === "malformed" ? {} : undefined) }]));
    expect((await us.run("lost-session-gets-a-400")).status).toBe("fail");
  });

  const sorted = (client, server) => (status) => (status < 400 ? "ok" : status < 500 ? client : server);
  test.each([
    ['result="error"', "pass", sorted("error", "error")],
    ['result="client_error"', "unknown", sorted("client_error", "server_error")],
    ['code=~"5.."', "pass", sorted("client_error", "server_error")],
  ])("a rule on %s, met by a 5xx, gives %s", async (matchers, verdict, sort) => {
    const way = ({ status }) => ({ result: sort(status), ...(matchers.startsWith("code") && { code: `${status}` }) });
    const us = team(BARE, { "rules.yml": rulesOf(share(matchers)) });
    await calibrate(us, await shop([{ name: "requests_total", way }]));
    expect((await us.run("one-replica-failing")).status).toBe(verdict);
  });

  test("takes a count of failed requests for one of 5xx too, unless it is named for the client's", async () => {
    const way = ({ status }) => (status >= 400 ? {} : undefined);
    const us = team();
    await calibrate(us, await shop(["errors_total", "client_errors_total"].map((name) => ({ name, way }))));
    const { errors_total, client_errors_total } = us.config().metrics;
    expect([errors_total.untried, client_errors_total.untried]).toEqual([["hang_ups"], ["5xx", "hang_ups"]]);
  });

  test("leaves no guess that only happens to fit", async () => {
    const errors = { name: "errors_total", way: (story) => (hasRaised(story) ? { tool: story.tool } : undefined) };
    const us = team(`${BARE}metrics:\n  errors_total: { guess: true, count: handler, when: failed }\n`);
    await calibrate(us, await shop([CALLS, errors]), ...RAISING);
    expect(us.config().metrics.errors_total.labels).toEqual({ tool: "$tool" });
  });

  test("doesn't take seconds for milliseconds because the buckets do", async () => {
    const [server, us] = [await shop([{ ...CALLS, name: "call_ms", unit: "ms" }]), team()];
    const { count } = server.meter;
    server.meter.count = (story) => count({ ...story, ms: story.ms / 1000 });
    await calibrate(us, server);
    expect(us.config().metrics.call_ms).toMatchObject({ unit: "s", guess: true });
  });

  test("declares a middleware that sees a listing for each unknown tool, but for those", async () => {
    const way = (story) => {
      const status = hasRaised(story) || story.is === "unknown_tool" ? "error" : "ok";
      return methodOf(story) ? { method: methodOf(story), status } : undefined;
    };
    const [server, us] = [await shop([{ ...CALLS, way }]), team()];
    const { count } = server.meter;
    server.meter.count = (story) => [story, ...(story.is === "unknown_tool" ? [{ is: "listing" }] : [])].forEach(count);
    await calibrate(us, server, ...RAISING);
    const verdicts = await Promise.all(["fast-burn-raised", "ghost-tool"].map(us.run));
    expect(verdicts.map(({ status }) => status)).toEqual(["pass", "unknown"]);
  });

  test("--check passes on another host and version, and not with another word for a success", async () => {
    const built = (labels) => shop([{ ...CALLS, way: (story) => (hasRun(story) ? labels : undefined) }]);
    const us = team();
    await calibrate(us, await built({ pod: "a", version: "1", status: "ok" }));
    const check = async (status) =>
      (await us.calibrate(await built({ pod: "b", version: "2", status }), "--check")).code;
    expect(await Promise.all(["ok", "success"].map(check))).toEqual([0, 1]);
  });
});
