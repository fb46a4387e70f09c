import { basename } from "node:path";
import type { Command } from "commander";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import { startMonitor } from "../production/monitor/monitor.js";
import {
  DEFAULTS,
  type MonitorConfig,
  type MonitoredServer,
  readMonitorConfig,
} from "../production/monitor/monitor-config.js";
import type { Log } from "../production/monitor/server-watch.js";
import { EXIT } from "./output.js";
import { parseDurationFlag, readTarget, type TargetOptions } from "./target-options.js";
import { startTracing } from "./traces.js";

interface Options extends TargetOptions {
  config?: string;
  watch?: boolean;
  listen?: string;
  traces?: string;
  vantage?: string;
  name?: string;
  manifest?: string;
  environment?: string;
  interval?: string;
  sideChecks: boolean;
}

const GO_WITH_CONFIG = ["config", "watch", "listen", "vantage", "traces"];

export default async function monitor(words: string[], options: Options, command: Command): Promise<void> {
  const { config: file, watch: isWatched = false } = options;
  if (isWatched && file === undefined)
    throw new InputError({ message: "--watch has no file to watch", next: "Give --config FILE." });
  const underOptions = (config: MonitorConfig): MonitorConfig => ({
    ...config,
    listen: options.listen ?? config.listen,
    vantage: options.vantage ?? config.vantage,
  });
  const source =
    file === undefined ? undefined : { isWatched, read: () => underOptions(configOf(file, words, command)) };
  const config = source?.read() ?? underOptions({ servers: [await serverOf(words, options)] });
  const log: Log = (entry) => console.error(printable(JSON.stringify({ time: new Date().toISOString(), ...entry })));
  const tracing = await startTracing(options.traces, {}, () => log({ event: "traces_lost" }));
  const running = await startMonitor(config, log, tracing?.spans, source);
  let isStopping = false;
  const stop = async (): Promise<void> => {
    if (!isStopping) {
      isStopping = true;
      await running.stop();
      await tracing?.stop();
    }
    process.exit(EXIT.pass);
  };
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, stop);
  process.on("SIGHUP", running.reload ?? stop);
  console.log(running.url);
}

function configOf(file: string, words: string[], command: Command): MonitorConfig {
  const stray = command.options.find((option) => {
    const name = option.attributeName();
    return command.getOptionValueSource(name) === "cli" && !GO_WITH_CONFIG.includes(name);
  });
  if (stray || words.length > 0) {
    throw new InputError({
      message: `--config cannot be combined with ${stray?.long ?? "a server"}`,
      next: "Put it in the file.",
    });
  }
  return readMonitorConfig(file);
}

async function serverOf(words: string[], options: Options): Promise<MonitoredServer> {
  if (words.length === 0) {
    throw new InputError({ message: "no server was named", next: "Give --config FILE, a URL, or -- and a command." });
  }
  const target = await readTarget(words, options);
  return {
    ...DEFAULTS,
    name: options.name ?? (target.url ? new URL(target.url).host : basename(words[0]!)),
    manifest: options.manifest,
    environment: options.environment,
    interval: parseDurationFlag("--interval", options.interval) ?? DEFAULTS.interval,
    sideChecks: options.sideChecks && DEFAULTS.sideChecks,
    vantages: [{ target }],
  };
}
