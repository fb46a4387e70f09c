// The seam between whoever speaks MCP and whatever carries it: real sockets and pipes, or the virtual world.
// It uses callbacks and plain objects because a run pushes millions of calls through it.

export type Cancel = () => void;

/** Times are Unix milliseconds. */
export interface Clock {
  now(): number;
  after(ms: number, action: () => void): Cancel;
}

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

/** Any JSON-RPC message. It is loose on purpose: faults must be able to send broken ones. */
export interface Message {
  jsonrpc?: string;
  id?: string | number | null;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: RpcError;
}

/** Names are lower case. */
export type Headers = Readonly<Record<string, string>>;

export interface Request {
  verb: string;
  url: string;
  headers: Headers;
  /** The body, when it is one JSON-RPC message. Never mutated. */
  message?: Message | undefined;
  /** Any other body. */
  body?: string | undefined;
}

export type Chunk = string | Uint8Array;

export interface Sink {
  data(chunk: Chunk): void;
  end(): void;
  fail(cause: string): void;
}

/** Bytes that arrive over time. It can be read once. */
export type Body = (sink: Sink) => Cancel;

export interface Reply {
  status: number;
  headers: Headers;
  /** A whole body that has not been turned into bytes. `content-type` says how it would be framed. Never mutated. */
  message?: Message | undefined;
  body?: Body | undefined;
}

/** Replies that are made here have one shape, which spreading would not keep. Code that meets many shapes is slow. */
export function replyOf(status: number, headers: Headers, message?: Message, body?: Body): Reply {
  return { status, headers, message, body };
}

/** No reply came: the connection was refused or reset. */
interface Cut {
  cut: string;
}

export type Answer = Reply | Cut;

/** One HTTP exchange. `respond` is called at most once, and never after the cancel. Redirects are not followed. */
export type Send = (request: Request, respond: (answer: Answer) => void) => Cancel;

export interface ProcessEvents {
  stdout(chunk: Chunk): void;
  stderr(chunk: Chunk): void;
  /** Called once, also when the process could not start. */
  exit(description: string): void;
}

export interface Pipe {
  write(text: string): void;
  /** Closes stdin, and sees to it that the process ends. */
  close(): void;
}

/** Starts a stdio server. */
export type Spawn = (events: ProcessEvents) => Pipe;

export type Endpoint = { url: string; send: Send } | { spawn: Spawn };
