import { memo, reusingLast } from "../../base/memo.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import { Client } from "../../mcp/protocol/client.js";
import type { Response } from "../../mcp/protocol/response.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { Clock, Endpoint, JsonObject } from "../../mcp/protocol/wire.js";
import { classifyResult, classifyTask, NO_TOOL } from "../../model/agent/outcome.js";
import { type AgentLog, finishTask, type Task } from "../../model/agent/task.js";
import type { AgentConfig } from "../../setup/scenario/agent-config.js";
import { responseSize } from "../response-size.js";
import { HOST_VERSION } from "./sdk.js";

const REOPEN_AFTER = 5000;

export interface LoadOptions {
  agentConfig: AgentConfig;
  protocol: Protocol;
  endpoint: Endpoint;
  clock: Clock;
  agentLog: AgentLog;
}

/** The volume that an agent stands for. It calls what the agent's registry offers, through the wire-level client. */
export class Load {
  readonly #client: Client;
  /** Why there is no session, while there is none. */
  #refusal: Response | undefined;
  #openedAt = -Infinity;
  /** A fake gives the same result again and again, so each is held to its tool's schema once. */
  readonly #calling = memo(
    ({ inputSchema, outputSchema }: Tool) => ({
      options: { inputSchema },
      classify: reusingLast((result: JsonObject | undefined) => classifyResult(result, outputSchema), Object.is),
    }),
    new WeakMap(),
  );

  constructor(private readonly options: LoadOptions) {
    const { agentConfig, protocol, endpoint, clock } = options;
    const info = { name: agentConfig.name, version: HOST_VERSION };
    this.#client = new Client({ endpoint, clock, protocol, info, timeout: agentConfig.timeout });
    this.#open();
    if (agentConfig.ping) this.#pingEvery(agentConfig.ping);
  }

  perform(task: Task): void {
    const { clock, agentLog, agentConfig } = this.options;
    const now = clock.now();
    if (!task.call) finishTask(agentLog, task, NO_TOOL, now);
    else if (!this.#refusal) this.#call(task, now, agentConfig.retries);
    else finishTask(agentLog, task, this.#refusal.outcome, now);
    if (this.#refusal && now - this.#openedAt >= REOPEN_AFTER) this.#open();
  }

  #call(task: Task, taskStartedAt: number, retries: number): void {
    const { clock, agentLog, agentConfig } = this.options;
    const { params, tool } = task.call!;
    const startedAt = clock.now();
    const { options, classify } = this.#calling(tool);
    const done = (response: Response): void => {
      const outcome = response.outcome === "ok" ? classify(response.result) : response.outcome;
      this.#note("tools/call", params.name, response, startedAt, outcome);
      if (response.status === 404 && this.#client.session !== undefined && agentConfig.reconnect) this.#open();
      if (response.flaw === "process_exited" && agentConfig.reconnect) this.#refusal = response;
      if (outcome !== "ok" && retries > 0) this.#call(task, taskStartedAt, retries - 1);
      else finishTask(agentLog, task, classifyTask(outcome, response.result, task), taskStartedAt);
    };
    this.#client.request("tools/call", params, done, options);
  }

  #pingEvery(period: number): void {
    const { clock } = this.options;
    clock.after(period, () => {
      const startedAt = clock.now();
      this.#client.request("ping", undefined, (response) => this.#note("ping", "", response, startedAt));
      this.#pingEvery(period);
    });
  }

  #open(): void {
    const startedAt = this.options.clock.now();
    this.#openedAt = startedAt;
    this.#client.open((response) => {
      this.#refusal = response.outcome === "ok" ? undefined : response;
      this.#note("connect", "", response, startedAt);
    });
  }

  #note(method: string, tool: string, response: Response, startedAt: number, outcome = response.outcome): void {
    const { status, error } = response;
    const bytes = response.bytes || responseSize(response);
    const errorCode = error?.code ?? 0;
    this.options.agentLog({ layer: "client", method, tool, outcome, httpStatus: status, errorCode, startedAt, bytes });
  }
}
