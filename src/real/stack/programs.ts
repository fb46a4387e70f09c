// Prometheus, promtool and Alertmanager as programs on this machine.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { InputError } from "../../base/problem.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { Child } from "./child.js";
import { type Engine, failedToStart, type Launch, LISTEN_FLAG, LISTENING, type Running } from "./engine.js";

const NAMES = {
  prometheus: ["prometheus"],
  promtool: ["promtool"],
  // The second is Debian's.
  alertmanager: ["alertmanager", "prometheus-alertmanager"],
};
type Paths = Record<keyof typeof NAMES, string>;

/** Undefined unless the folders of `path` hold all three. */
export function programsIn(path = process.env.PATH ?? ""): Engine | undefined {
  if (missingPrograms(path).length > 0) return undefined;
  const paths = Object.fromEntries(Object.entries(NAMES).map(([key, names]) => [key, find(names, path)])) as Paths;
  const version = versionOf(paths.prometheus);
  return {
    major: Number(version[0]) as PrometheusMajor,
    describe: () => `Prometheus ${version} from PATH`,
    start: (launch, _, signal) => start(paths, launch, signal),
  };
}

export function missingPrograms(path = process.env.PATH ?? ""): string[] {
  return Object.entries(NAMES).flatMap(([key, names]) => (find(names, path) ? [] : key));
}

function find(names: string[], path: string): string | undefined {
  const suffix = process.platform === "win32" ? ".exe" : "";
  const folders = path.split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => names.map((name) => resolve(folder, name + suffix))).find(existsSync);
}

function versionOf(prometheus: string): string {
  const { stdout, stderr } = spawnSync(prometheus, ["--version"], { encoding: "utf8" });
  const version = /version ([23]\.\d+\.\d+)/.exec(`${stdout}${stderr}`)?.[1];
  if (version) return version;
  throw new InputError({
    message: `${prometheus} is not Prometheus 2 or 3`,
    next: "Put one of those ahead of it on PATH.",
  });
}

async function start(paths: Paths, launch: Launch, signal?: AbortSignal): Promise<Running> {
  const { program, folder, args, prepare } = launch;
  // None of our environment, which may name proxies and collectors. Windows opens no socket without SystemRoot.
  const options = { cwd: folder, env: { SystemRoot: process.env.SystemRoot, TMPDIR: folder } };
  if (prepare) {
    const promtool = new Child([paths.promtool, ...prepare], options);
    const how = await unlessAborted(promtool, promtool.ended, signal);
    if (how !== "exit code 0") throw failedToStart("promtool", how, promtool.log);
  }
  const child = new Child([paths[program], ...args, LISTEN_FLAG], options);
  const listening = new Promise<string>((found, reject) => {
    child.onOutput = () => {
      const address = LISTENING.exec(child.log)?.[1];
      if (address) found(`http://${address}`);
    };
    void child.ended.then((how) => reject(failedToStart(program, how, child.log)));
  });
  const url = await unlessAborted(child, listening, signal);
  child.onOutput = undefined;
  return { url, ended: child.ended.then((how) => failedToStart(program, how, child.log)), stop: () => child.stop() };
}

/** `work` must settle when the child ends. */
async function unlessAborted<T>(child: Child, work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  const stop = (): void => void child.stop();
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    return await work;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
