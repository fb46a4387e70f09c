import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ReadBuffer } from "@modelcontextprotocol/sdk/shared/stdio.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { jsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/types.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import { PipeTransport } from "./pipe-transport.js";
import { type CreateSdkClient, HOST_VERSION, type Sdk, sharedValidators } from "./sdk.js";

/** The other SDK gives up after as many. */
const MOST_PAGES = 64;

const validators = sharedValidators(new AjvJsonSchemaValidator()) as jsonSchemaValidator;

const createSdkClient: CreateSdkClient = ({ agentConfig, channel, onSignal }) => {
  const client = new Client(
    { name: agentConfig.name, version: HOST_VERSION },
    { jsonSchemaValidator: validators, listChanged: { tools: { autoRefresh: false, onChanged: onSignal } } },
  );
  const transport =
    "spawn" in channel
      ? new PipeTransport(channel.spawn, new ReadBuffer())
      : new StreamableHTTPClientTransport(new URL(channel.url), {
          fetch: channel.fetch,
          authProvider: channel.authProvider,
        });
  const options = { timeout: agentConfig.timeout };
  return {
    connect: () => client.connect(transport, options),
    // This client fetches one page at a time, and leaves the walk to its host.
    async listTools() {
      const tools: Tool[] = [];
      let cursor: string | undefined;
      for (let page = 0; page < MOST_PAGES; page++) {
        const result = await client.listTools(cursor === undefined ? {} : { cursor }, options);
        tools.push(...result.tools);
        cursor = result.nextCursor;
        if (cursor === undefined || agentConfig.pages === "first") return tools;
      }
      throw new Error("the catalog has too many pages");
    },
    callTool: (params) => client.callTool(params, undefined, options),
    close: () => client.close(),
  };
};

export const sdkV1: Sdk = {
  createSdkClient,
  auth,
  clientCredentialsProvider: (client) => new ClientCredentialsProvider(client),
};
