// Prometheus and Alertmanager in containers, through testcontainers, which is an optional peer.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { type Engine, failedToStart, type Launch, LISTEN_FLAG, LISTENING, type Running } from "./engine.js";
import { missingPrograms } from "./programs.js";

type Library = typeof import("testcontainers");

const IMAGES = {
  prometheus: { 2: "prom/prometheus:v2.53.3", 3: "prom/prometheus:v3.5.3" },
  alertmanager: { 2: "prom/alertmanager:v0.28.1", 3: "prom/alertmanager:v0.28.1" },
};
/** Any user of any image may write there. */
const HOME = "/tmp";
/** Backfilling a long past comes first. */
const STARTS_WITHIN = 600_000;

const imageOf = (program: Launch["program"], major: PrometheusMajor): string =>
  process.env[`FIREDRILL_${program.toUpperCase()}_IMAGE`] || IMAGES[program][major];

export async function containers(): Promise<Engine> {
  const unavailable = (why: string): never => {
    throw new InputError({
      message: `the live backend found no ${listed(missingPrograms())} on PATH, and ${why}`,
      next: "Install Prometheus and Alertmanager, or else start Docker or Podman and run: npm install --save-dev testcontainers@11",
    });
  };
  // Its reaper would listen on every interface. We remove our containers ourselves.
  process.env.TESTCONTAINERS_RYUK_DISABLED ??= "true";
  const library = await import("testcontainers").catch(() => unavailable("testcontainers is not installed"));
  await library.getContainerRuntimeClient().catch(() => unavailable("testcontainers found nothing to run containers"));
  return {
    describe: (major) => `${imageOf("prometheus", major)} in a container`,
    start: (launch, major) => start(library, launch, imageOf(launch.program, major)),
  };
}

/** A container shares this machine's network: that lets it reach our loopback, and listen on nothing else. */
async function start({ GenericContainer, Wait }: Library, launch: Launch, image: string): Promise<Running> {
  const { program, folder, args, prepare } = launch;
  const files = readdirSync(folder).map((name) => ({
    source: join(folder, name),
    target: `${HOME}/${name}`,
    mode: 0o644,
  }));
  const script = `${prepare ? `promtool ${prepare.join(" ")} && ` : ""}exec "$@"`;
  let log = "";
  let ended = Promise.resolve();
  const container = await new GenericContainer(image)
    .withNetworkMode("host")
    .withWorkingDir(HOME)
    .withCopyFilesToContainer(files)
    .withEntrypoint(["sh", "-c", script, "sh"])
    .withCommand([program, ...args, LISTEN_FLAG])
    .withWaitStrategy(Wait.forLogMessage(/msg="Listening on"/))
    .withStartupTimeout(STARTS_WITHIN)
    .withLogConsumer((stream) => {
      stream.on("data", (text) => (log += log.length < 65_536 ? text : ""));
      ended = new Promise((resolve) => stream.on("end", resolve));
    })
    .start()
    .catch((error: Error) => {
      throw failedToStart(program, `in ${image}`, log || error.message);
    });
  const stop = (): Promise<void> => container.stop({ timeout: 0 }).then(() => {});
  for await (const text of await container.logs()) {
    log += text;
    if (LISTENING.test(log)) break;
  }
  return {
    url: `http://${LISTENING.exec(log)?.[1]}`,
    ended: ended.then(() => failedToStart(program, `in ${image}`, log)),
    stop,
  };
}
