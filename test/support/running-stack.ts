// A real Prometheus or Alertmanager on loopback, on the files of a folder, as a team would run it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, program, until, urlOf } from "../lab/programs.js";
import { tool } from "./needs.js";

async function start(name, major, config, flags) {
  const [port, data] = [await freePort(), mkdtempSync(join(tmpdir(), "firedrill-stack-"))];
  const listen = `--web.listen-address=127.0.0.1:${port}`;
  const one = program([tool(name, major), `--config.file=${config}`, listen, ...flags(data)], {}, /Listening on/);
  const stop = () => one.stop().finally(() => rmSync(data, { recursive: true, force: true }));
  await one.start();
  await until(name, () => fetch(urlOf(port, "/-/ready")).then(({ ok }) => ok));
  return { url: urlOf(port), address: `127.0.0.1:${port}`, stop };
}

export const startAlertmanager = (config, major = 3) =>
  start("alertmanager", major, config, (data) => [`--storage.path=${data}`, "--cluster.listen-address="]);

export async function startPrometheus(config, major = 3) {
  const started = await start("prometheus", major, config, (data) => [`--storage.tsdb.path=${data}`]);
  const holds = async (query) =>
    (await (await fetch(`${started.url}/api/v1/query?${new URLSearchParams({ query })}`)).json()).data.result.length >
    0;
  return { ...started, scraped: (times) => until("scrapes", () => holds(`min(count_over_time(up[1h])) >= ${times}`)) };
}
