import type { Attributes, Context } from "@opentelemetry/api";
import type { Outcome } from "../protocol/outcome.js";
import type { JsonObject, Message } from "../protocol/wire.js";

export interface SpanEnding {
  outcome: Outcome;
  errorCode?: number;
  httpStatus?: number;
  isMistake?: boolean;
}

export interface SpanConnection {
  protocol: string;
  transport: "http" | "stdio";
}

export interface OpenSpan {
  /** The parent of whatever it causes. */
  context: Context;
  end(ending: SpanEnding, attributes?: Attributes): void;
}

/** The spans that a probe opens: one for a check, and one for each of its requests. */
export interface ProbeSpans {
  check(vantage: string): OpenSpan;
  client(request: Message, connection: SpanConnection, parent?: Context): OpenSpan & { meta?: JsonObject };
}
