import { Client } from "../../mcp/protocol/client.js";
import type { Response } from "../../mcp/protocol/response.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { Clock, Endpoint } from "../../mcp/protocol/wire.js";
import { NO_TOOL, outcomeOfCall, outcomeOfTask } from "../../model/agent/outcome.js";
import { finishTask, type Journal, type Task } from "../../model/agent/task.js";
import type { Habit } from "../../setup/scenario/agent-config.js";
import { HOST_VERSION } from "./sdk.js";

const REOPEN_AFTER = 5000;

export interface LoadOptions {
  habit: Habit;
  protocol: Protocol;
  endpoint: Endpoint;
  clock: Clock;
  journal: Journal;
}

/** The volume that an agent stands for. It calls what the agent's registry offers, through the wire-level client. */
export class Load {
  readonly #client: Client;
  /** Why there is no session, while there is none. */
  #refusal: Response | undefined;
  #openedAt = -Infinity;
  readonly #requestOptions = new WeakMap<object, { inputSchema?: Record<string, unknown> }>();

  constructor(private readonly options: LoadOptions) {
    const { habit, protocol, endpoint, clock } = options;
    const info = { name: habit.name, version: HOST_VERSION };
    this.#client = new Client({ endpoint, clock, protocol, info, timeout: habit.timeout });
    this.#open();
    if (habit.ping) this.#pingEvery(habit.ping);
  }

  perform(task: Task): void {
    const { clock, journal, habit } = this.options;
    const now = clock.now();
    if (!task.call) finishTask(journal, task, NO_TOOL, now);
    else if (!this.#refusal) this.#call(task, now, habit.retries);
    else finishTask(journal, task, this.#refusal.outcome, now);
    if (this.#refusal && now - this.#openedAt >= REOPEN_AFTER) this.#open();
  }

  #call(task: Task, taskStartedAt: number, retries: number): void {
    const { clock, journal, habit } = this.options;
    const { params, tool } = task.call!;
    const startedAt = clock.now();
    const done = (response: Response): void => {
      const outcome = outcomeOfCall(response.outcome, response.result, tool.outputSchema);
      this.#note("tools/call", params.name, response, startedAt, outcome);
      if (response.status === 404 && this.#client.session !== undefined && habit.reconnect) this.#open();
      if (response.flaw === "process_exited" && habit.reconnect) this.#refusal = response;
      if (outcome !== "ok" && retries > 0) this.#call(task, taskStartedAt, retries - 1);
      else finishTask(journal, task, outcomeOfTask(outcome, response.result, task), taskStartedAt);
    };
    if (!this.#requestOptions.has(tool)) this.#requestOptions.set(tool, { inputSchema: tool.inputSchema });
    this.#client.request("tools/call", params, done, this.#requestOptions.get(tool));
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
    const { status, error, bytes } = response;
    const errorCode = error?.code ?? 0;
    this.options.journal({ layer: "client", method, tool, outcome, httpStatus: status, errorCode, startedAt, bytes });
  }
}
