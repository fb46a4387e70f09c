// The Dockerfile, on a base image made of this machine's Node, run as the chart runs it.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { ECHO, OTHER } from "../mcp/probe/servers/answers.js";
import { wireServer } from "../mcp/probe/support.js";
import { watching } from "../production/monitor/support.js";
import { folderWith, ROOT } from "../support/cli.js";
import { has, podman } from "../support/needs.js";
import { render } from "./chart.js";

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();

test.skipIf(!has.containers || !has.helm)("the image checks a server, reloads and stops, unprivileged", async () => {
  const name = `mcp-monitor-${randomUUID()}`;
  onTestFinished(() => void output(podman, "rmi", "--force", "--ignore", name));
  const cache = `--volume=${output("npm", "config", "get", "cache")}:/npm-cache`;
  const base = "--build-arg=BASE_IMAGE=localhost/firedrill-node";
  output(podman, "build", "--pull-never", "--layers=false", "--network=none", cache, base, `--tag=${name}`, ROOT);

  const { url } = await wireServer();
  const configOf = (server) => stringify({ servers: { [server]: { url, manifest: "manifest.json" } } });
  const given = folderWith({ config: configOf("billing"), manifest: JSON.stringify({ tools: [ECHO, OTHER] }) });
  const { ofKind, configMap } = render(
    `--set=image=${name}`,
    `--set-file=config=${join(given, "config")},files.manifest\\.json=${join(given, "manifest")}`,
  );
  const [{ image, args, volumeMounts, ports, readinessProbe }] = ofKind("Deployment")[0].spec.template.spec.containers;
  const mounted = folderWith(configMap("eu"));
  chmodSync(mounted, 0o755);
  const [{ Config }] = JSON.parse(output(podman, "image", "inspect", image));
  expect(Config.Entrypoint.slice(-2)).toEqual(["--listen", `0.0.0.0:${ports[0].containerPort}`]);

  // It shares this machine's network to reach the server, so it listens on a free port of loopback.
  const confined = ["--read-only", "--read-only-tmpfs=false", "--cap-drop=ALL", "--security-opt=no-new-privileges"];
  const options = [`--name=${name}`, "--network=host", `--volume=${mounted}:${volumeMounts[0].mountPath}:ro`];
  const running = await watching(spawn(podman, ["run", ...confined, ...options, image, ...args, "--listen=0"]));
  await running.shows('mcp_contract_match{server="billing",environment="production"} 1');
  expect((await fetch(new URL(readinessProbe.httpGet.path, running.url))).status).toBe(200);
  expect(output(podman, "exec", name, "node", "--print", "process.getuid()")).toBe("1000");

  writeFileSync(join(mounted, "monitor.yaml"), configOf("search"));
  output(podman, "kill", "--signal=HUP", name);
  await running.shows('mcp_contract_match{server="search",environment="production"} 1');
  // After its time is up, `stop` kills, and the exit code is 137.
  output(podman, "stop", "--time=60", name);
  expect(output(podman, "wait", name)).toBe("0");
});
