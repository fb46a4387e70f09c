// Runs `run --backend live` in a folder of its own, and looks at what it has started.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, ROOT } from "../../support/cli.js";
import { podman, tool } from "../../support/needs.js";

export const onPath = (major) => ({ PATH: dirname(tool("prometheus", major)) });

/** A copy of a folder of the repository, with a space in its path. `context` is the test's, as tests run side by side. */
export function sandbox({ onTestFinished }, source) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "firedrill live-")));
  const [folder, temp] = [join(root, "project"), join(root, "temp")];
  cpSync(join(ROOT, source), folder, { recursive: true });
  mkdirSync(temp);
  const started = [];
  onTestFinished(async () => {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ done }) => done));
    rmSync(root, { recursive: true, force: true });
  });
  return {
    folder,
    /** Testcontainers keeps one empty lock file for all who use it. */
    files: () => readdirSync(temp).filter((name) => !/^testcontainers-node.*\.lock$/.test(name)),
    /** The command, and all that it has started. */
    processes: () =>
      readdirSync("/proc")
        .filter((pid) => /^\d+$/.test(pid) && orNothing(() => readlinkSync(`/proc/${pid}/cwd`))?.startsWith(root))
        .map((pid) => ({ pid: Number(pid), name: orNothing(() => readFileSync(`/proc/${pid}/comm`, "utf8").trim()) })),
    start(args, env) {
      const options = { cwd: folder, env: { ...process.env, TMPDIR: temp, ...env } };
      const child = spawn(process.execPath, [MAIN, "run", ...args, "--json"], options);
      const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]).then(
        ([stdout, stderr, [code, signal]]) => ({ code, signal, stderr, report: orNothing(() => JSON.parse(stdout)) }),
      );
      started.push({ child, done });
      return { child, done };
    },
    /** A run says itself when the machine was too busy for it. Only then is it played again. */
    async played(args, env, triesLeft = 2) {
      const result = await this.start(args, env).done;
      const isUnsound = result.report?.scenarios?.some(
        ({ expectations }) => expectations[0].expected === "a sound trial",
      );
      return isUnsound && triesLeft > 0 ? this.played(args, env, triesLeft - 1) : result;
    },
  };
}

function orNothing(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The addresses, in the kernel's notation, on which these processes take connections or datagrams. */
export function boundAddresses(processes) {
  const sockets = processes.flatMap(({ pid }) =>
    (orNothing(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) =>
      orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    ),
  );
  return ["tcp", "tcp6", "udp", "udp6"].flatMap((table) =>
    (orNothing(() => readFileSync(`/proc/net/${table}`, "utf8")) ?? "")
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter((fields) => ["0A", "07"].includes(fields[3]) && sockets.includes(`socket:[${fields[9]}]`))
      .map((fields) => fields[1].split(":")[0]),
  );
}

export const LOOPBACK = "0100007F";

/** Gives the first answer that is truthy. */
export async function until(ask) {
  for (; ; await sleep(200)) {
    const answer = await ask();
    if (answer) return answer;
  }
}

/** Podman's service on a socket of its own. Gives the environment of a machine that has it, and no Prometheus. */
export async function containerService({ onTestFinished }) {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-podman-"));
  const socket = `unix://${folder}/socket`;
  const service = spawn(podman, ["system", "service", "--time=0", socket], { stdio: "ignore" });
  const ended = once(service, "exit");
  onTestFinished(async () => {
    service.kill();
    await ended;
    rmSync(folder, { recursive: true, force: true });
  });
  await until(() => readdirSync(folder).length > 0);
  const image = "localhost/firedrill-stack:3";
  return {
    env: { PATH: folder, DOCKER_HOST: socket, FIREDRILL_PROMETHEUS_IMAGE: image, FIREDRILL_ALERTMANAGER_IMAGE: image },
    /** The ids of the processes of all containers, stopped ones included. */
    async containers() {
      const listed = await text(spawn(podman, ["ps", "--all", "--format={{.Pid}}"]).stdout);
      return listed.split("\n").flatMap((pid) => (pid ? { pid: Number(pid) } : []));
    },
  };
}
