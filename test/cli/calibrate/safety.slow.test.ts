// Each promise of docs/guides/calibrate.md.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { atEnd, listening, refusingPort } from "../../real/drill/support.js";
import { MAIN } from "../../support/cli.js";
import { backend, CALLS, FAILING, hasRun, LOOKUP, RAISING, shop, TOKEN, team } from "./shop.js";

/** Resolves with a request to the dependency that the proxy is holding. */
async function heldRequest(url, method = "GET") {
  for (;;) {
    const request = fetch(url, { method }).then(
      ({ status }) => status,
      () => "refused",
    );
    const late = new Promise((done) => setTimeout(done, 1500, "held"));
    if ((await Promise.race([request, late])) === "held") return { request };
    await new Promise((done) => setTimeout(done, 200));
  }
}

describe.concurrent("calibrate", () => {
  test("shows its plan and warns, and with nobody to ask calls nothing", async () => {
    const [server, us] = [await shop(), team()];
    const before = us.files();
    const { code, stderr } = await us.begin(server).done;
    expect([code, server.calls(), us.files()]).toEqual([2, [], before]);
    expect(stderr).toMatch(/Calls +hours and lookup.*may alert.*add --yes/s);
  });

  test.skipIf(process.platform !== "linux").each([
    ["yes\n", 0],
    ["y\n", 3],
    ["\x03", 3],
    ["\x04", 3],
  ])("on a terminal, calls nothing until it is answered, and %j gives exit code %i", async (keys, code) => {
    const [server, us] = [await shop(), team()];
    const before = us.files();
    const line = `"$NODE" "$MAIN" calibrate ${server.url} --metrics ${server.page} --token-env TOKEN`;
    const env = { ...process.env, SHELL: "/bin/sh", NODE: process.execPath, MAIN, TOKEN };
    const child = spawn("script", ["--quiet", "--return", "--command", `exec ${line}`, "/dev/null"], {
      cwd: us.cwd,
      env,
    });
    atEnd(() => child.kill());
    let screen = "";
    child.stdout.on("data", (chunk) => {
      screen += chunk;
    });
    while (!screen.includes('Type "yes"')) await once(child.stdout, "data");
    expect([screen, server.calls()]).toEqual([expect.stringContaining("may alert"), []]);
    child.stdin.write(keys);
    expect((await once(child, "exit"))[0]).toBe(code);
    expect([server.calls().length > 0, !isDeepStrictEqual(us.files(), before)]).toEqual([code === 0, code === 0]);
  });

  test("masks an argument that a label has in a URL", async () => {
    const url = (id) => `/users/${encodeURIComponent(id)}`;
    const leaky = { name: "leaks_total", way: (story) => (hasRun(story) ? { url: url(story.id) } : undefined) };
    const us = team();
    await us.calibrate(await shop([CALLS, leaky]), "--call", "lookup", "--arguments", '{"id":"pat@example.com"}');
    expect(us.files()["firedrill.scrape.txt"]).toContain("leaks_total{");
    expect(JSON.stringify(us.files())).not.toContain("example.com");
  });

  test("with every option, calls only what it may, sends under 200 requests, and stores no secret", async () => {
    const id = "order-4711-of-a-customer";
    const leaky = {
      name: "leaks_total",
      way: (story) => (hasRun(story) ? { order: String(story.id), by: TOKEN } : undefined),
    };
    const tokens = { name: "tokens_total", way: (story) => (hasRun(story) ? { by: TOKEN } : undefined) };
    const [dependency, us] = [await backend(), team()];
    const server = await shop([CALLS, leaky, tokens], { dependency });
    const calls = ["--call", "lookup", "--arguments", JSON.stringify({ id }), ...FAILING, ...RAISING];
    const { code, stdout, stderr } = await us.calibrate(
      server,
      ...calls,
      ...dependency.options,
      "--live-url",
      `${server.origin}/healthz`,
    );
    expect(code).toBe(0);
    expect(new Set(server.calls().map(({ name }) => name))).toEqual(
      new Set(["lookup", "hours", "firedrill_no_such_tool"]),
    );
    expect(server.requests.length).toBeLessThan(200);
    expect(us.files()["firedrill.scrape.txt"]).toContain("leaks_total{");
    const all = JSON.stringify([us.files(), stdout, stderr]);
    expect([TOKEN, id, "the result for"].filter((secret) => all.includes(secret))).toEqual([]);
  });

  test("opens the server on a new connection, as the plan's may have timed out", async () => {
    const server = await shop();
    await team().calibrate(server);
    const first = server.requests.findIndex(({ params }) => params?.clientInfo?.name === "mcp-firedrill-calibrate");
    expect(server.requests.slice(0, first).map(({ port }) => port)).not.toContain(server.requests[first].port);
  });

  test("aims no unfit arguments at a tool that isn't read-only, even one that it was given", async () => {
    const server = await shop();
    await team().calibrate(server, "--call", "unmarked", "--arguments", '{"id":"1"}');
    const given = server.calls().filter(({ name }) => name === "unmarked");
    expect(new Set(given.map((call) => JSON.stringify(call.arguments)))).toEqual(new Set(['{"id":"1"}']));
  });

  test.each(["--call", "--failing-call", "--raising-call"])("refuses %s of a tool that writes", async (option) => {
    const server = await shop();
    const { code, stderr } = await team().calibrate(server, option, "refund");
    expect([code, server.calls(), stderr]).toEqual([2, [], expect.stringContaining("it changes data")]);
  });

  test.each([
    [
      "an unreachable server",
      async () => ({ url: `http://127.0.0.1:${await refusingPort()}/mcp` }),
      "could not be listed",
    ],
    ["an unreachable page", async () => ({ page: `http://127.0.0.1:${await refusingPort()}/` }), "cannot be fetched"],
    [
      "a page of HTML",
      async () => ({ page: await listening((_, out) => out.end("<html>Sign in</html>")) }),
      "not Prometheus metrics",
    ],
    [
      "a page of JSON",
      async () => ({ page: await listening((_, out) => out.end('{"calls": 1}')) }),
      "not Prometheus metrics",
    ],
  ])("leaves the config alone after %s", async (_, change, message) => {
    const us = team();
    const before = us.files();
    const { code, stderr } = await us.calibrate({ ...(await shop()), ...(await change()) });
    expect([code, us.files(), stderr]).toEqual([2, before, expect.stringContaining(message)]);
  });

  test("overwrites no file that it didn't write", async () => {
    const us = team(undefined, { "firedrill.scrape.txt": "ours 1\n" });
    const before = us.files();
    expect([(await us.calibrate(await shop())).code, us.files()]).toEqual([2, before]);
  });

  test("stops at once if the server doesn't use the proxy", async () => {
    const { code, stderr } = await team().calibrate(await shop(), ...LOOKUP, ...(await backend()).options);
    expect([code, stderr]).toEqual([2, expect.stringContaining("sent nothing through the proxy")]);
  });

  async function beforeDependency(settings, ...options) {
    const [dependency, us] = [await backend(), team()];
    const server = await shop([CALLS], { dependency: { ...dependency, timeout: 600_000, ...settings } });
    const started = us.begin(server, "--yes", ...LOOKUP, ...dependency.options, ...options);
    await started.says(/The proxy is at/);
    return { ...started, us, server, url: dependency.url };
  }

  test.each(["SIGINT", "SIGTERM"])(
    "on %s lets held requests go, writes nothing, and lingers for others",
    async (signal) => {
      const { child, done, says, us, url } = await beforeDependency({});
      const before = us.files();
      await fetch(url);
      const { request } = await heldRequest(url);
      child.kill(signal);
      expect(await request).toBe(200);
      await says(/The proxy passes traffic for 1m/);
      expect((await fetch(url)).status).toBe(200);
      child.kill(signal);
      expect([(await done).code, us.files()]).toEqual([3, before]);
    },
  );

  test("lifts a hang at the time limit, and learns that the server has no timeout", async () => {
    const { done, us } = await beforeDependency({}, "--time-limit", "6s");
    expect((await done).stdout).toContain("for all of --time-limit");
    expect(us.config()).toMatchObject({ dependency_timeout: "none" });
    expect(us.config().metrics.calls_total.untried).toContain("dependency_timeout");
  });

  test("holds no write to the dependency", async () => {
    const { done, us } = await beforeDependency({ method: "POST" });
    expect((await done).stdout).toContain("only --include-writes holds");
    expect(us.config().metrics.calls_total.untried).toEqual(expect.arrayContaining(["dependency_timeout", "hang_ups"]));
  });
});
