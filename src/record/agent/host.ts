import { MINUTE } from "../../base/duration.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import type { Evidence } from "../../mcp/convergence/audit.js";
import { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { fetchOver } from "../../mcp/protocol/fetch.js";
import { classifyResponse, type Outcome } from "../../mcp/protocol/outcome.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { Answer, Cancel, Clock, Endpoint, JsonObject, Send } from "../../mcp/protocol/wire.js";
import { classifyTask, NO_TOOL, rejectionCause } from "../../model/agent/outcome.js";
import { type AgentLog, finishTask, type Task } from "../../model/agent/task.js";
import type { AgentConfig } from "../../setup/scenario/agent-config.js";
import { responseSize } from "../response-size.js";
import type { Credentials } from "./credentials.js";
import { pipeWiretap } from "./pipe-wiretap.js";
import type { CreateSdkClient, SdkClient, SdkOptions } from "./sdk.js";
import { wiretap } from "./wiretap.js";

/** The SDKs open their notification stream in the background. A signal sent before it is open would be lost. */
const STREAM_OPENS_WITHIN = 100;
const REPAIR_EVERY = MINUTE;
/** By the wall clock, a real timer can fire this much early. */
const TIMER_DRIFT = 1;

export interface HostOptions {
  agentConfig: AgentConfig;
  protocol: Protocol;
  endpoint: Endpoint;
  credentials: Credentials | undefined;
  clock: Clock;
  agentLog: AgentLog;
  createSdkClient: CreateSdkClient;
  onTools(tools: Tool[]): void;
}

/** An agent's host: an SDK client, the registry that it fills, and the way in which it keeps that fresh. */
export class Host {
  #client: SdkClient | undefined;
  #clientDigest: string | null = null;
  #isConnecting = false;
  #isSessionLost = false;
  #isRefreshOwed = false;
  #lastAnswer: Answer | undefined;
  /** How its child process ended, which is then the answer to everything. */
  #exit: Answer | undefined;
  readonly #listening = new Set<Cancel>();
  readonly #recorder: EvidenceRecorder;

  constructor(private readonly options: HostOptions) {
    const { clock, protocol, agentConfig } = options;
    this.#recorder = new EvidenceRecorder(clock, protocol);
    void this.#connect();
    this.#every(REPAIR_EVERY, () => this.#repair());
    // A little early, so that each listing is replaced before it reaches its greatest age.
    if (typeof agentConfig.refresh === "number") this.#every(agentConfig.refresh * 0.9, () => this.#refresh());
  }

  get isConnected(): boolean {
    return this.#client !== undefined && !this.#isConnecting;
  }

  /** Nothing while a connection or a listing is under way and within its deadline. */
  evidence(serverDigest: string | null): Evidence | undefined {
    if (this.#isConnecting || this.#recorder.isWalking) return undefined;
    const { refresh } = this.options.agentConfig;
    const maxAgeMs = typeof refresh === "number" ? refresh : null;
    return this.#recorder.evidence({ clientDigest: this.#clientDigest, serverDigest, maxAgeMs });
  }

  async perform(task: Task): Promise<void> {
    const { agentLog, clock } = this.options;
    const [client, startedAt] = [this.#client!, clock.now()];
    if (!task.call) return finishTask(agentLog, task, NO_TOOL, startedAt);
    const { params } = task.call;
    const { outcome, value } = await this.#attempt("tools/call", params.name, () => client.callTool(params));
    finishTask(agentLog, task, classifyTask(outcome, value, task), startedAt);
  }

  /** For when its world has ended. Node never frees a combined AbortSignal that has a listener, nor all that this can reach. */
  release(): void {
    for (const forget of this.#listening) forget();
  }

  async close(): Promise<void> {
    await this.#client?.close();
  }

  async #connect(): Promise<void> {
    const { agentConfig, protocol, credentials, clock, createSdkClient } = this.options;
    this.#isConnecting = true;
    await this.close();
    await credentials?.ready;
    this.#exit = undefined;
    const onSignal = (): void => void (agentConfig.refresh === "on-signal" && this.#refresh());
    const client = createSdkClient({ agentConfig, protocol, onSignal, channel: this.#tappedChannel() });
    const { outcome } = await this.#attempt("connect", "", () => client.connect());
    this.#client = outcome === "ok" ? client : undefined;
    this.#isSessionLost = false;
    await new Promise<void>((resolve) => clock.after(STREAM_OPENS_WITHIN, resolve));
    await this.#refresh();
    this.#isConnecting = false;
  }

  async #refresh(): Promise<void> {
    const client = this.#client;
    if (!client) return;
    const { value: tools } = await this.#attempt("tools/list", "", () => client.listTools());
    this.#isRefreshOwed = tools === undefined;
    if (!tools) return;
    this.#clientDigest = this.#recorder.digest(tools);
    this.options.onTools(tools);
  }

  /** The SDKs neither open a new session nor repeat a failed listing. A host has to. */
  async #repair(): Promise<void> {
    const { reconnect, listen } = this.options.agentConfig;
    if (this.#isConnecting || this.#recorder.isWalking) return;
    const isCutOff = !this.#client || this.#isSessionLost || this.#exit || (listen && this.#recorder.isDeaf);
    if (reconnect && isCutOff) await this.#connect();
    else if (this.#isRefreshOwed) await this.#refresh();
  }

  #tappedChannel(): SdkOptions["channel"] {
    const { endpoint, credentials } = this.options;
    if ("spawn" in endpoint) {
      const onAnswer = (answer: Answer): void => {
        this.#lastAnswer = answer;
        if ("cut" in answer) this.#exit = answer;
      };
      return { spawn: pipeWiretap(endpoint.spawn, this.#recorder, onAnswer) };
    }
    const fetch = fetchOver(this.#tappedSend(endpoint.send), this.#listening);
    return {
      url: endpoint.url,
      fetch: credentials?.sharingRefreshes(fetch) ?? fetch,
      authProvider: credentials?.provider,
    };
  }

  #tappedSend(untapped: Send): Send {
    const send = wiretap(untapped, this.#recorder);
    return (request, respond) =>
      send(request, (answer) => {
        if (request.message?.id !== undefined) this.#lastAnswer = answer;
        if ("status" in answer && answer.status === 404 && request.headers["mcp-session-id"])
          this.#isSessionLost = true;
        // An SDK may list by itself, as after a header mismatch, and keep the failure to itself.
        if (request.message?.method === "tools/list" && !("status" in answer && answer.status === 200))
          this.#isRefreshOwed = true;
        respond(answer);
      });
  }

  async #attempt<T>(method: string, tool: string, action: () => Promise<T>): Promise<{ outcome: Outcome; value?: T }> {
    const { clock, agentLog, agentConfig } = this.options;
    const startedAt = clock.now();
    this.#lastAnswer = this.#exit;
    const attempt = await action().then(
      (value) => ({ value, outcome: classifyResponse(method, { result: value as JsonObject }) }),
      () =>
        ({
          outcome:
            clock.now() - startedAt >= agentConfig.timeout - TIMER_DRIFT
              ? "timeout"
              : rejectionCause(method, this.#lastAnswer),
        }) as const,
    );
    const reply = this.#lastAnswer as Answer | undefined;
    const { status: httpStatus = 0, message = undefined } = reply && "status" in reply ? reply : {};
    const errorCode = message?.error?.code ?? 0;
    const bytes = responseSize(message);
    agentLog({ layer: "client", method, tool, outcome: attempt.outcome, httpStatus, errorCode, startedAt, bytes });
    return attempt;
  }

  #every(period: number, action: () => Promise<void>): void {
    this.options.clock.after(Math.ceil(period), () => {
      this.#every(period, action);
      void action();
    });
  }
}
