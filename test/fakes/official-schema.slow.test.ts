import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { Client } from "../../src/mcp/protocol/client.js";
import { readMessages } from "../../src/mcp/protocol/framing.js";
import { realClock } from "../../src/mcp/protocol/real/clock.js";
import { isModern, PROTOCOLS } from "../../src/mcp/protocol/versions.js";
import { startLiveFake } from "../../src/real/live-fake.js";
import { corpus, has } from "../support/needs.js";
import { runsOf } from "../support/record.js";

const DEFINITIONS = {
  initialize: ["InitializeRequest", "InitializeResult"],
  "server/discover": ["DiscoverRequest", "DiscoverResult"],
  "notifications/initialized": ["InitializedNotification"],
  "tools/list": ["ListToolsRequest", "ListToolsResult"],
  "tools/call": ["CallToolRequest", "CallToolResult"],
  "subscriptions/listen": ["SubscriptionsListenRequest"],
  "notifications/subscriptions/acknowledged": ["SubscriptionsAcknowledgedNotification"],
  "notifications/tools/list_changed": ["ToolListChangedNotification"],
};

function officialSchema(protocol) {
  const schema = JSON.parse(readFileSync(corpus("mcp-schema", `${protocol}.json`), "utf8"));
  const ajv = new (schema.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false }).addSchema(schema, "mcp");
  return (name, value) =>
    ajv.validate(`mcp#/${schema.$defs ? "$defs" : "definitions"}/${name}`, value) ? "" : ajv.errorsText();
}

describe.skipIf(!has.corpus)("healthy traffic fits the official schema", () => {
  test.each(PROTOCOLS)("%s", async (protocol) => {
    const errorsOf = officialSchema(protocol);
    expect(errorsOf("ListToolsResult", { tools: [{}] })).not.toBe("");
    const [{ setup }] = runsOf(`{ server: { pages: 2, latency: 0 }, protocols: [${protocol}], expect: [quiet] }`);
    const fake = startLiveFake(setup);
    onTestFinished(fake.stop);

    const traffic = [];
    const send = (request, respond) =>
      fake.send(request, (reply) => {
        traffic.push({ message: request.message });
        readMessages(reply, {
          message: (message) => traffic.push({ message, to: request.message?.method }),
          end() {},
          fail() {},
        });
        if (!reply.body) respond(reply);
      });
    const client = new Client({
      endpoint: { url: "/mcp", send },
      clock: realClock,
      protocol,
      info: { name: "t", version: "1" },
      timeout: 60_000,
    });
    await client.connect();
    if (isModern(protocol))
      onTestFinished(client.request("subscriptions/listen", { notifications: { toolsListChanged: true } }, () => {}));
    else send({ verb: "GET", url: "/mcp", headers: { "mcp-session-id": client.session } }, () => {});
    await client.ask("tools/list", { cursor: (await client.ask("tools/list")).result.nextCursor });
    for (const tool of setup.world.server.release.tools)
      await client.ask("tools/call", { name: tool.purpose, arguments: tool.arguments });
    await client.ask("tools/call", { name: "nope" });
    await client.ask("tools/call", { name: "read_ticket" });
    fake.site.replicas[0].signals.emit({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });

    const messages = traffic.filter(({ message }) => message);
    expect(messages.length).toBeGreaterThan(20);
    expect(messages.at(-1).message.method).toBe("notifications/tools/list_changed");
    for (const { message, to } of messages) {
      const wire = JSON.parse(JSON.stringify(message));
      expect(errorsOf("JSONRPCMessage", wire), JSON.stringify(wire)).toBe("");
      if (wire.method) expect(errorsOf(DEFINITIONS[wire.method][0], wire)).toBe("");
      if (wire.result) expect(errorsOf(DEFINITIONS[to][1], wire.result)).toBe("");
    }
  });
});
