import type { Tool } from "../catalog/tool.js";
import type { Fetch } from "../protocol/fetch.js";
import type { Protocol } from "../protocol/versions.js";
import type { JsonObject } from "../protocol/wire.js";
import type { Habit } from "./habit.js";

export interface SdkOptions {
  habit: Habit;
  protocol: Protocol;
  url: string;
  fetch: Fetch;
  onSignal(): void;
}

/** What a host does with an unmodified SDK client, whichever it is. */
export interface SdkClient {
  connect(): Promise<void>;
  listTools(): Promise<Tool[]>;
  callTool(params: { name: string; arguments: JsonObject }): Promise<JsonObject>;
  close(): Promise<void>;
}

export type CreateSdkClient = (options: SdkOptions) => SdkClient;

export const HOST_VERSION = "1.0.0";

/** Left alone, every new client compiles every output schema again, which would be most of a run's cost. */
export function sharedValidators<Schema, Validator>(provider: {
  getValidator(schema: Schema): Validator;
}): {
  getValidator(schema: Schema): Validator;
} {
  const compiled = new Map<string, Validator>();
  return {
    getValidator(schema) {
      const key = JSON.stringify(schema);
      if (!compiled.has(key)) compiled.set(key, provider.getValidator(schema));
      return compiled.get(key)!;
    },
  };
}
