// The entry point mcp-firedrill/client.
import { randomUUID } from "node:crypto";
import { context } from "@opentelemetry/api";
import type { Tool } from "../../mcp/catalog/tool.js";
import { type AuditResult, audit, type Evidence } from "../../mcp/convergence/audit.js";
import { ERROR } from "../../mcp/protocol/errors.js";
import type { Fetch } from "../../mcp/protocol/fetch.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import { isModern } from "../../mcp/protocol/versions.js";
import { classifyTask, NO_TOOL } from "../../model/agent/outcome.js";
import { type AgentLog, finishTask } from "../../model/agent/task.js";
import { Spans } from "../../model/trace/spans.js";
import { ClientMeter, type MeteredClient } from "./client-meter.js";
import { currentRun, outcomeOfError, outcomes } from "./current-run.js";
import {
  demandName,
  type MetricsOptions,
  type OptionalMeter,
  type RegistryOf,
  sharedSink,
  withKindDefaults,
} from "./feed.js";
import type { FailedCall, MistakeOptions } from "./mistake.js";
import { RegistryWatch } from "./registry-watch.js";
import { safely, watching } from "./safely.js";
import type { Connectable } from "./transport.js";
import { watchedFetch } from "./watched-fetch.js";

export { instrumentWorkflow, type Run, type RunOptions, type Workflow, type WorkflowOptions } from "./workflow.js";
export type { AuditResult, Evidence, FailedCall };

export interface AgentOptions<M extends OptionalMeter = undefined> extends MetricsOptions<M>, MistakeOptions {
  /** The `workflow` label. */
  workflow: string;
  /** Your refresh policy: the greatest age that you let a listing reach. */
  maxAgeMs?: number | undefined;
  /**
   * The address of a `monitor`, such as `http://monitor:9464`. Its digest reveals a change that the server never
   * signalled. The digest is used if it is newer than the agent's listing, and both or neither speak 2026-07-28.
   */
  monitor?: string | URL | undefined;
  /** What `agent.fetch` calls. Default: the global one. */
  fetch?: Fetch | undefined;
}

export interface TaskOptions<T> {
  /** The tool that the agent chose, or undefined if none was offered, which counts as a `contract_mismatch`. */
  tool: string | undefined;
  /** The workflow does without it, so a failure counts as a fallback. */
  optional?: boolean | undefined;
  /** Checks the result. Anything but true makes the task a `wrong_answer`. */
  isRight?: ((result: T) => boolean) | undefined;
}

/** Its functions can be passed around on their own. */
export interface Agent<M extends OptionalMeter = undefined> {
  registry: RegistryOf<M>;
  /** Give it to an HTTP transport as `fetch`. It shows whether the notification stream is open, and why a 403 came. */
  fetch: Fetch;
  /** Resolves once a change signal could arrive, or none will, and in 2 seconds at most. List the tools after it. */
  listening(): Promise<void>;
  /** Call it whenever the tools offered to the model change, with the tools as the server listed them. */
  offer(tools: readonly { name: string }[]): void;
  /**
   * Counts one task: a call with its retries. It returns or throws what `work` does.
   *
   * The task takes the outcome of the call whose result `work` returns, or whose error it throws, also as a `cause`. Any
   * other error is a `tool_error`, and any other value is `ok`.
   */
  task<T>(options: TaskOptions<T>, work: () => T | PromiseLike<T>): Promise<T>;
  /** What `mcp-firedrill audit` reads. There is none before the first connection, or during one or a listing. */
  evidence(): Evidence | undefined;
  /** Audits now, and exports the verdict. It also runs by itself until the client is closed. */
  audit(): Promise<AuditResult | undefined>;
}

const AUDIT_EVERY_MS = 30_000;
const STREAM_OPENS_WITHIN_MS = 2000;

const instrumented = new WeakSet<object>();

/** Gives a `Client` of either SDK the agents' families of the `reference` profile, and spans. Call it before `connect`. */
export function instrumentClient<M extends OptionalMeter = undefined>(
  given: Connectable,
  options: AgentOptions<M>,
): Agent<M> {
  const { server, workflow, maxAgeMs = null, fetch = (url, init) => globalThis.fetch(url, init) } = options;
  demandName("server", server);
  demandName("workflow", workflow);
  if (instrumented.has(given)) throw new TypeError("mcp-firedrill: this client is instrumented already");
  const monitor = options.monitor === undefined ? undefined : new URL(options.monitor);
  const sink = sharedSink("agent", server, options);
  sink.announce(workflow);
  const { feed, names } = sink;
  const spans = new Spans().about(server, workflow);
  const watch = new RegistryWatch(maxAgeMs);
  const meter = new ClientMeter(sink, spans, watch, options);
  const agent = randomUUID();
  let audits: NodeJS.Timeout | undefined;
  let stopWaiting = (): void => {};
  let streamDecided = Promise.resolve();

  const client = given as unknown as MeteredClient;
  const { connect, request, close } = client;
  instrumented.add(client);
  client.request = (message, ...rest) => meter.request(message, (traced) => request.call(client, traced, ...rest));
  client.connect = (transport, ...rest) => {
    streamDecided = new Promise((resolve) => {
      stopWaiting = resolve;
    });
    const opening = meter.connect(client, transport, stopWaiting, () => connect.call(client, transport, ...rest));
    return watching(opening, () => {
      audits ??= setInterval(auditNow, AUDIT_EVERY_MS).unref();
      // From 2026-07-28 on, `connect` itself waits for the subscription.
      if (isModern(meter.tap!.recorder.protocol) || !meter.tap!.recorder.isDeaf) stopWaiting();
    });
  };
  client.close = () => {
    clearInterval(audits);
    audits = undefined;
    safely(() => feed.forget(agent));
    return close.call(client);
  };

  function evidence(): Evidence | undefined {
    const recorder = meter.tap?.recorder;
    return !recorder || meter.isConnecting || recorder.isWalking ? undefined : safely(() => watch.evidence(recorder));
  }

  async function auditNow(): Promise<AuditResult | undefined> {
    if (monitor) await watch.consult(monitor, server);
    const known = evidence();
    const result = known && audit(known);
    if (result && audits) safely(() => feed.event({ type: "audit", agent, workflow, ...result }));
    return result;
  }

  /** An error that no request ended in is the SDK's own check of a result, or else the task's own. */
  function outcomeOfThrown(error: unknown): Outcome {
    const { code } = Object(error);
    const isRefusedResult = code === ERROR.invalidParams || code === ERROR.invalidRequest;
    return outcomeOfError(error) ?? (isRefusedResult ? "invalid_result" : "tool_error");
  }

  return {
    registry: sink.registry as RegistryOf<M>,
    fetch: watchedFetch(
      fetch,
      () => meter.tap,
      () => stopWaiting(),
    ),
    evidence,
    audit: auditNow,

    async listening() {
      const timer = setTimeout(stopWaiting, STREAM_OPENS_WITHIN_MS);
      await streamDecided;
      clearTimeout(timer);
    },

    offer(tools) {
      safely(() => {
        feed.event({ type: "tools_offered", agent, workflow, count: tools.length });
        watch.offer(tools as Tool[]);
      });
    },

    task({ tool, optional = false, isRight = () => true }, work) {
      const span = safely(() => spans.task(workflow, tool ?? ""));
      const run = currentRun.getStore();
      const agentLog: AgentLog = ({ method, tool, outcome }) => {
        // A task inside another is a part of it.
        if (run && !run.isInTask) run.cost.taskEnded(outcome);
        feed.finished(
          withKindDefaults({ layer: "workflow", workflow, method, tool: names.tools.labelOf(tool), outcome }),
          0,
          0,
        );
      };
      const start = () => context.with(span?.context ?? context.active(), async () => work());
      const working = run ? currentRun.run({ ...run, isInTask: true }, start) : start();
      return watching(working, (settled) => {
        const call = "error" in settled ? outcomeOfThrown(settled.error) : outcomes.get(Object(settled.value));
        const judged = { isRight: (result: unknown) => safely(() => isRight(result as never)) === true };
        const outcome = tool ? classifyTask(call ?? "ok", Object(settled).value, judged) : NO_TOOL;
        finishTask(
          agentLog,
          { purpose: "", optional, call: tool ? { params: { name: tool } } : undefined },
          outcome,
          0,
        );
        span?.end({ outcome });
      });
    },
  };
}
