// A real Prometheus and Alertmanager on loopback, which can reach nothing but the given targets and pager.
import { mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, MINUTE, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { alertmanagerConfig, type PrometheusSettings, prometheusConfig, ruleFiles } from "./configs.js";
import type { Engine, Launch, Running } from "./engine.js";
import { openMetrics } from "./exposition.js";

export interface StackSpec extends PrometheusSettings {
  /** The rules to load, if not all. */
  only?: readonly Rule[];
  /** Without it, there is no Alertmanager. */
  routing?: RoutingConfig | undefined;
  pagerUrl: string;
  /** Samples to start with. Prometheus stores nothing of its own until the time of the last. */
  past?: readonly Series[];
}

export interface Stack {
  prometheusUrl: string;
  alertmanagerUrl: string | undefined;
  stop(): Promise<void>;
}

/** What fires in the first seconds, before Prometheus has found its Alertmanager, is lost until it is sent again. */
export const RESEND_DELAY = 10 * SECOND;
const READY_WITHIN = 2 * MINUTE;
const ASK_EVERY = 250;

const folders = new Set<string>();
const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
const removeAll = (): void => folders.forEach(remove);

/** Resolves once Prometheus knows all its targets and its Alertmanager. */
export async function startStack(engine: Engine, spec: StackSpec, signal?: AbortSignal): Promise<Stack> {
  const { ruleSet, only, routing, pagerUrl, targets, past = [] } = spec;
  const folder = mkdtempSync(join(tmpdir(), "mcp-firedrill-"));
  if (folders.size === 0) process.on("exit", removeAll);
  folders.add(folder);
  const running: Running[] = [];
  const stop = async (): Promise<void> => {
    await Promise.allSettled(running.splice(0).map((one) => one.stop()));
    remove(folder);
    folders.delete(folder);
    if (folders.size === 0) process.off("exit", removeAll);
  };
  const write = async (name: string, config: object): Promise<string> => {
    await writeFile(join(folder, name), JSON.stringify(config));
    return name;
  };
  const start = async (launch: Omit<Launch, "folder">, isReady: (url: string) => Promise<boolean>): Promise<string> => {
    const one = await engine.start({ ...launch, folder }, ruleSet.major, signal);
    running.push(one);
    await untilReady(launch.program, one, isReady, signal);
    return one.url;
  };

  try {
    const alertmanagerUrl =
      routing &&
      (await start(
        {
          program: "alertmanager",
          args: [
            `--config.file=${await write("alertmanager.yml", alertmanagerConfig(routing, pagerUrl))}`,
            "--storage.path=notifications",
            "--cluster.listen-address=",
          ],
        },
        async (url) => (await ask(`${url}/api/v2/status`)) !== undefined,
      ));
    const rules = await Promise.all(ruleFiles(ruleSet, only).map((file, i) => write(`rules-${i + 1}.yml`, file)));
    if (past.length > 0) await writeFile(join(folder, "past.txt"), openMetrics(past), { signal });
    const prometheusUrl = await start(
      {
        program: "prometheus",
        // It reads the whole file once for each block, so the blocks are as long as they can be.
        prepare:
          past.length > 0
            ? ["tsdb", "create-blocks-from", "--max-block-duration=10000h", "openmetrics", "past.txt", "samples"]
            : undefined,
        args: [
          `--config.file=${await write("prometheus.yml", prometheusConfig(spec, rules, alertmanagerUrl))}`,
          "--storage.tsdb.path=samples",
          "--storage.tsdb.retention.time=100y",
          // An alert that is pending in the past keeps the time that it has served, however short its `for`.
          "--rules.alert.for-grace-period=0s",
          `--rules.alert.resend-delay=${RESEND_DELAY}ms`,
        ],
      },
      async (url) =>
        (await ask(`${url}/api/v1/targets?state=active`))?.data?.activeTargets?.length === targets.length &&
        (!routing || (await ask(`${url}/api/v1/alertmanagers`))?.data?.activeAlertmanagers?.length === 1),
    );
    remove(join(folder, "past.txt"));
    return { prometheusUrl, alertmanagerUrl, stop };
  } catch (error) {
    await stop();
    throw signal?.aborted ? signal.reason : error;
  }
}

async function untilReady(
  program: string,
  { url, ended }: Running,
  isReady: (url: string) => Promise<boolean>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const deadline = Date.now() + READY_WITHIN;
  while (!(await isReady(url))) {
    const failure = await Promise.race([ended, sleep(ASK_EVERY, undefined, { signal })]);
    if (failure) throw failure;
    if (Date.now() < deadline) continue;
    throw new InputError({
      message: `${program} was not ready at ${url} after ${formatDuration(READY_WITHIN)}`,
      next: "If it runs in a container, that must share this machine's network. Otherwise, run fewer scenarios at once.",
    });
  }
}

/** Undefined while it isn't answering. */
async function ask(url: string): Promise<{ data?: Record<string, unknown[]> } | undefined> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(READY_WITHIN / 10) });
    const text = await response.text();
    return response.ok ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
