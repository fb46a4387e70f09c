import { Client, type jsonSchemaValidator, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { isModern } from "../protocol/versions.js";
import { type CreateSdkClient, HOST_VERSION, sharedValidators } from "./sdk.js";

const validators = sharedValidators(new AjvJsonSchemaValidator()) as jsonSchemaValidator;

export const createSdkClient: CreateSdkClient = ({ habit, protocol, url, fetch, onSignal }) => {
  const client = new Client(
    { name: habit.name, version: HOST_VERSION },
    {
      jsonSchemaValidator: validators,
      ...(isModern(protocol) ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [protocol] }),
      ...(habit.listen && { listChanged: { tools: { autoRefresh: false, onChanged: onSignal } } }),
    },
  );
  const options = { timeout: habit.timeout };
  return {
    connect: () => client.connect(new StreamableHTTPClientTransport(new URL(url), { fetch }), options),
    async listTools() {
      const listing =
        habit.pages === "first"
          ? client.request({ method: "tools/list" }, options)
          : client.listTools(undefined, options);
      return (await listing).tools;
    },
    callTool: (params) => client.callTool(params, options),
    close: () => client.close(),
  };
};
