import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findViolation } from "../../../src/mcp/catalog/validator.js";
import { Client } from "../../../src/mcp/protocol/client.js";
import { META, MODERN, PROTOCOLS } from "../../../src/mcp/protocol/versions.js";
import { corpus, has } from "../../support/needs.js";
import { answerTo } from "../probe/servers/answers.js";

const params = { name: "echo", arguments: {} };

/** A client whose server answers at once, unless it is `silent`, and whose timers fire only when told to. */
function harness(options = {}) {
  const world = { sent: [], timers: new Set(), silent: false, cancels: 0 };
  const clock = { now: () => 0, after: (_, action) => world.timers.add(action) && (() => world.timers.delete(action)) };
  const send = (request, respond) => {
    world.sent.push(request);
    const headers = { "content-type": "application/json", "mcp-session-id": "s" };
    if (request.message?.id === undefined) respond({ status: 202, headers: {} });
    else if (!world.silent) respond({ status: 200, headers, message: answerTo(request.message) });
    return () => world.cancels++;
  };
  const info = { name: "test", version: "1" };
  return {
    world,
    client: new Client({ endpoint: { url: "http://mcp.test/", send }, clock, info, timeout: 1, ...options }),
  };
}

test.skipIf(!has.corpus).each(PROTOCOLS)("all that it sends fits the official schema of %s", async (protocol) => {
  const { world, client } = harness({ protocol });
  await client.connect();
  await client.ask("tools/list");
  await client.ask("tools/call", params, { meta: { traceparent: "00" } });
  const schema = JSON.parse(readFileSync(corpus("mcp-schema", `${protocol}.json`), "utf8"));
  expect(world.sent.length).toBeGreaterThan(2);
  for (const { message } of world.sent) {
    const $ref = `#/${schema.$defs ? "$defs" : "definitions"}/Client${"id" in message ? "Request" : "Notification"}`;
    expect(findViolation({ ...schema, $ref }, message)).toBeUndefined();
  }
});

test("a repeated call follows a new token and new trace context", async () => {
  let token = "one";
  const { world, client } = harness({ protocol: MODERN, token: () => token });
  await client.ask("tools/call", params);
  token = "two";
  await client.ask("tools/call", params);
  await client.ask("tools/call", params, { meta: { traceparent: "00" } });
  expect(world.sent.map(({ headers }) => headers.authorization)).toEqual(["Bearer one", "Bearer two", "Bearer two"]);
  expect(world.sent[2].headers).toMatchObject({
    "mcp-method": "tools/call",
    "mcp-name": "echo",
    "user-agent": "test/1",
  });
  expect(world.sent[2].message.params._meta).toMatchObject({ traceparent: "00", [META.protocolVersion]: MODERN });
  expect(world.timers.size).toBe(0);
});

test("a deadline cancels the exchange, tells the server, and ends the request once", async () => {
  const { world, client } = harness({ protocol: "2025-11-25" });
  await client.connect();
  Object.assign(world, { silent: true, sent: [], cancels: 0 });
  const outcomes = [];
  const cancel = client.request("tools/call", params, ({ outcome }) => outcomes.push(outcome));
  for (const fire of [...world.timers]) fire();
  cancel();
  expect(outcomes).toEqual(["timeout"]);
  expect(world.cancels).toBeGreaterThan(0);
  const [call, ...rest] = world.sent.map(({ message }) => message);
  expect(rest).toMatchObject([{ method: "notifications/cancelled", params: { requestId: call.id } }]);
  expect(world.timers.size).toBe(0);
});
