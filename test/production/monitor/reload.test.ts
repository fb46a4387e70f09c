import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { ECHO, OTHER } from "../../mcp/probe/servers/answers.js";
import { wireServer } from "../../mcp/probe/support.js";
import { firedrill, folderWith } from "../../support/cli.js";
import { monitor, PATIENT } from "./support.js";

// One check in each server's life, so that a second check, or a reset, shows.
const ONCE = { listen: "0", interval: "1h", timeout: "1m", sideChecks: false };
const checked = (server, count = 1) => `mcp_probes_total{server="${server}",vantage="local",outcome="ok"} ${count}`;
const RELOADED = "mcp_firedrill_config_last_reload_successful";

async function started(servers, files = {}, env = {}) {
  const folder = folderWith({ ...files, "monitor.yaml": stringify({ ...ONCE, servers }) });
  const running = await monitor(["--config", join(folder, "monitor.yaml")], env, []);
  const answers = () => running.events("config_reloaded").length + running.events("config_refused").length;
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const reload = async (config) => {
    if (config) write("monitor.yaml", typeof config === "string" ? config : stringify({ ...ONCE, ...config }));
    const before = answers();
    running.signal("SIGHUP");
    await expect.poll(answers, PATIENT).toBe(before + 1);
  };
  return Object.assign(running, { write, reload });
}

test("SIGHUP adds, changes and removes servers, and leaves the others alone", async () => {
  const [steady, { url }] = [await wireServer(), await wireServer()];
  const kept = { url: steady.url, token: { env: "KEPT" } };
  const servers = { gone: { url, manifest: "m.json" }, kept, edited: { url, call: { tool: "echo" } } };
  const env = { KEPT: "kept-5ecret", NEW: "new-5ecret" };
  const running = await started(servers, { "m.json": JSON.stringify({ tools: [ECHO, OTHER] }) }, env);
  await running.shows(...Object.keys(servers).map((name) => checked(name)), `${RELOADED} 1`);
  const linesOf = async (server) => (await running.scrape()).split("\n").filter((one) => one.includes(`"${server}"`));
  const [before, requests] = [await linesOf("kept"), steady.seen.length];
  expect((await linesOf("edited")).join()).toContain("mcp_synthetic_ok");

  // The kept server moves to another line, with its keys in another order, beside a new secret.
  const added = { url, token: { env: "NEW" } };
  await running.reload({ servers: { kept: { token: kept.token, url: kept.url }, edited: { url }, added } });
  expect(running.events("config_reloaded")).toMatchObject([
    { added: ["added"], changed: ["edited"], removed: ["gone"] },
  ]);
  await running.shows(checked("added"), checked("edited"));
  expect([await linesOf("kept"), steady.seen.length]).toEqual([before, requests]);
  expect(await linesOf("gone")).toEqual([]);
  expect((await linesOf("edited")).join()).not.toContain("mcp_synthetic_ok");
  const digests = await (await fetch(new URL("/digests", running.url))).json();
  expect(digests.map(({ server }) => server)).toEqual(["kept", "edited", "added"]);
  expect(await running.stop()).toBe(0);
});

test("a bad config changes nothing, whichever part of it is bad", async () => {
  const { url } = await wireServer();
  const running = await started({ old: { url } });
  await running.shows(checked("old"));
  for (const [config, cause] of [
    ["servers: [", "monitor.yaml:1"],
    [" ", "monitor.yaml"],
    [{ servers: { good: { url }, bad: { url, manifest: "missing.yaml" } } }, "missing.yaml"],
    [{ servers: { good: { url }, bad: { url, token: { env: "UNSET_TOKEN" } } } }, "UNSET_TOKEN"],
  ]) {
    await running.reload(config);
    expect(running.events("config_refused").at(-1).detail).toContain(cause);
    await running.shows(checked("old"), `${RELOADED} 0`);
    expect(await running.scrape()).not.toContain('server="good"');
  }
  await running.reload({ listen: "1", servers: { old: { url }, good: { url } } });
  await running.shows(checked("old"), checked("good"), `${RELOADED} 1`);
  await expect.poll(() => running.events("restart_needed"), PATIENT).toMatchObject([{ key: "listen" }]);
});

test("a reload takes up a header's new secret, and the counters go on", async () => {
  const server = await wireServer();
  const running = await started({ a: { url: server.url, headers: { "x-key": { file: "key" } } } }, { key: "first" });
  await running.shows(checked("a"));
  running.write("key", "second");
  await running.reload();
  await running.shows(checked("a", 2));
  expect(server.seen.at(-1).headers["x-key"]).toBe("second");
});

test("a server whose settings change in a rollout still accepts the old manifest", async () => {
  const { url } = await wireServer();
  const manifest = (...tools) => JSON.stringify({ tools });
  const a = { url, manifest: "m.json", interval: "200ms" };
  const running = await started({ a }, { "m.json": manifest(ECHO, OTHER) });
  running.write("m.json", manifest(ECHO, OTHER, { ...ECHO, name: "yet_to_be_deployed" }));
  await expect.poll(() => running.events("manifest_reloaded"), PATIENT).toHaveLength(1);
  await running.reload({ servers: { a: { ...a, interval: "1h" } } });
  await running.shows(checked("a"), 'mcp_contract_match{server="a",environment="production"} 1');
});

test("--watch follows a ConfigMap, which changes by the swap of a link", async () => {
  const { url } = await wireServer();
  const folder = folderWith();
  const publish = (name) => {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, "monitor.yaml"), stringify({ ...ONCE, servers: { [name]: { url } } }));
    symlinkSync(name, join(folder, "..next"));
    renameSync(join(folder, "..next"), join(folder, "..data"));
  };
  publish("first");
  symlinkSync("..data/monitor.yaml", join(folder, "monitor.yaml"));
  const running = await monitor(["--config", join(folder, "monitor.yaml"), "--watch"]);
  publish("second");
  await running.shows(checked("second"));
  expect(await running.scrape()).not.toContain('server="first"');
});

test("without a config there is nothing to watch, and SIGHUP stops it", async () => {
  const { url } = await wireServer();
  expect(await firedrill(["monitor", url, "--watch"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--config"),
  });
  expect(await (await monitor([url])).stop("SIGHUP")).toBe(0);
});
