import {
  auth,
  Client,
  ClientCredentialsProvider,
  type jsonSchemaValidator,
  ReadBuffer,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { isModern } from "../../mcp/protocol/versions.js";
import { PipeTransport } from "./pipe-transport.js";
import { type CreateSdkClient, HOST_VERSION, type Sdk, sharedValidators } from "./sdk.js";

const validators = sharedValidators(new AjvJsonSchemaValidator()) as jsonSchemaValidator;

const createSdkClient: CreateSdkClient = ({ agentConfig, protocol, channel, onSignal }) => {
  const client = new Client(
    { name: agentConfig.name, version: HOST_VERSION },
    {
      jsonSchemaValidator: validators,
      ...(isModern(protocol) ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [protocol] }),
      ...(agentConfig.listen && { listChanged: { tools: { autoRefresh: false, onChanged: onSignal } } }),
    },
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
    async listTools() {
      const listing =
        agentConfig.pages === "first"
          ? client.request({ method: "tools/list" }, options)
          : client.listTools(undefined, options);
      return (await listing).tools;
    },
    callTool: (params) => client.callTool(params, options),
    close: () => client.close(),
  };
};

export const sdkV2: Sdk = {
  createSdkClient,
  auth,
  clientCredentialsProvider: (client) => new ClientCredentialsProvider(client),
};
