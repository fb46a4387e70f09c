import type { OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import type { Fetch } from "../../mcp/protocol/fetch.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { JsonObject, Spawn } from "../../mcp/protocol/wire.js";
import type { AgentConfig } from "../../setup/scenario/agent-config.js";

/** Both SDKs ask the same of one. Ours have their tokens at hand. */
export type Provider = Omit<OAuthClientProvider, "tokens"> & {
  tokens(): Awaited<ReturnType<OAuthClientProvider["tokens"]>>;
};

export interface OAuthClient {
  clientId: string;
  clientSecret: string;
  expectedIssuer: string;
}

export interface SdkOptions {
  agentConfig: AgentConfig;
  protocol: Protocol;
  channel: { url: string; fetch: Fetch; authProvider: Provider | undefined } | { spawn: Spawn };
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

export interface Sdk {
  createSdkClient: CreateSdkClient;
  clientCredentialsProvider(client: OAuthClient): Provider;
  /** Discovers the authorization server, and gets or refreshes the provider's tokens. */
  auth(
    provider: Provider,
    options: { serverUrl: string; fetchFn: Fetch; authorizationCode?: string; iss?: string },
  ): Promise<unknown>;
}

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
