import type { Context } from "@opentelemetry/api";
import { Client, type McpClientOptions, type RequestOptions } from "../protocol/client.js";
import type { Response } from "../protocol/response.js";
import { type ResultShapes, resultShapes } from "../protocol/result-shapes.js";
import { describeShapeProblem } from "../protocol/shape.js";
import type { Clock, JsonObject } from "../protocol/wire.js";
import type { ProbeFinding, ProbeFindingKind } from "./finding.js";
import type { Redactor } from "./redact.js";
import type { ProbeSpans } from "./tracing.js";

/** What the steps of one check share: its deadline, its clients and what has been noticed so far. */
export class ProbeContext {
  readonly findings: ProbeFinding[] = [];
  readonly clients: Client[] = [];
  readonly clock: Clock;
  readonly startedAt: number;
  token: string | undefined;
  largestResponse = 0;
  /** When each progress notification came, up to a handful. */
  readonly progressTimes: number[] = [];

  constructor(
    readonly options: McpClientOptions,
    readonly redactor: Redactor,
    private readonly tracing?: { spans: ProbeSpans; parent: Context },
  ) {
    this.clock = options.clock;
    this.startedAt = this.clock.now();
  }

  timeLeft(): number {
    return Math.max(0, this.startedAt + this.options.timeout - this.clock.now());
  }

  newClient(overrides?: Partial<McpClientOptions>): Client {
    const onNotification: McpClientOptions["onNotification"] = ({ method }) => {
      if (method === "notifications/progress" && this.progressTimes.length < 8)
        this.progressTimes.push(this.clock.now());
    };
    const own = { timeout: this.timeLeft(), token: () => this.token, onNotification };
    const client = new Client(Object.assign({}, this.options, own, overrides));
    this.clients.push(client);
    return client;
  }

  async ask(client: Client, method: string, params?: JsonObject, options: RequestOptions = {}): Promise<Response> {
    const { id, inputSchema } = options;
    const transport = "url" in client.options.endpoint ? "http" : "stdio";
    const { spans, parent } = this.tracing ?? {};
    const span = spans?.client({ method, params, id }, { protocol: client.protocol ?? "", transport }, parent);
    const meta = span?.meta ? { ...options.meta, ...span.meta } : options.meta;
    const response = await client.ask(method, params, { id, meta, inputSchema, timeout: this.timeLeft() });
    span?.end({ outcome: response.outcome, errorCode: response.error?.code, httpStatus: response.status });
    this.largestResponse = Math.max(this.largestResponse, response.bytes);
    return response.outcome === "ok" ? response : { ...response, detail: `${method}: ${response.detail}` };
  }

  /** Why the official clients would refuse this. What only the schema forbids still works, so it is just noted. */
  refusalOf(client: Client, part: keyof ResultShapes, value: unknown, where: string): string | undefined {
    const breach = resultShapes(client.protocol!, "schema")[part](value);
    if (!breach) return undefined;
    const refused = resultShapes(client.protocol!)[part](value);
    if (refused) return describeShapeProblem(refused);
    this.note("off_schema", `${where}: ${describeShapeProblem(breach)}`);
    return undefined;
  }

  note(kind: ProbeFindingKind, message: string, blocking = false): void {
    if (this.findings.some((known) => known.kind === kind && known.message === message)) return;
    this.findings.push({ kind, blocking, message });
  }

  closeAll(): Promise<unknown> {
    return Promise.all(this.clients.map((client) => new Promise<void>((resolve) => client.close(resolve))));
  }
}
