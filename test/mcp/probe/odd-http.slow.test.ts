import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../src/base/limits.js";
import { LEGACY, MODERN, PROTOCOLS } from "../../../src/mcp/protocol/versions.js";
import { ECHO, OTHER } from "./servers/answers.js";
import { checkOf, event, GREEN, listen, on, wireServer } from "./support.js";

const call = { tool: "echo", arguments: { text: "a\u2028b ✓" }, expect: { text: "a\u2028b ✓" } };
const progress = event({ jsonrpc: "2.0", method: "notifications/progress", params: { progress: 1 } });

const list = (change) =>
  on("tools/list", ({ answer, message }) => void Object.assign(answer.result, change(message.params?.cursor)));
const result = (fields) => on("tools/call", ({ answer }) => void Object.assign(answer.result, fields));
const requests = (bend) => (x) => x.method && x.message.id !== undefined && bend(x);
const pour = (response, text) => response.write(text, (error) => error || setImmediate(pour, response, text));
const callIn = (seen) => seen.find((x) => x.method === "tools/call");
const says = (text) => [{ type: "text", text }];

const LEGAL = {
  "answers plainly": () => {},
  "streams, with comments, an empty first event and no charset": requests((x) => {
    x.stream(`\ufeff: hello\n\ndata:\n\n${progress}event: other\ndata: x\n\n${event(x.answer)}`);
  }),
  "ends its lines with CR alone": requests((x) => {
    x.stream(event(x.answer).replaceAll("\n", "\r"));
    x.response.end();
  }),
  "splits an event over data lines": requests((x) =>
    x.stream(
      `${JSON.stringify(x.answer, null, 1)
        .split("\n")
        .map((line) => `data: ${line}\r\n`)
        .join("")}\r\n`,
    ),
  ),
  "sends one byte at a time": on("tools/call", (x) => {
    x.stream();
    for (const byte of Buffer.from(event(x.answer))) x.response.write(Buffer.of(byte));
  }),
  "compresses unasked": requests(({ response, answer }) => {
    response.writeHead(200, { "content-type": "Application/JSON; charset=utf-8", "content-encoding": "gzip" });
    response.end(gzipSync(JSON.stringify(answer)));
  }),
  "has the tool on its last page": list(
    (cursor) =>
      ({ undefined: { tools: [OTHER], nextCursor: "a" }, a: { tools: [], nextCursor: "b" }, b: { tools: [ECHO] } })[
        cursor
      ],
  ),
  "uses the empty cursor": list((cursor) => (cursor === "" ? { tools: [ECHO] } : { tools: [OTHER], nextCursor: "" })),
  "has a recursive schema": list(() => ({
    tools: [{ ...ECHO, outputSchema: { type: "object", properties: { next: { $ref: "#" } } } }],
  })),
  "has tools named like Object's members": list(() => ({
    tools: [ECHO, { ...OTHER, name: "__proto__" }, { ...OTHER, name: "constructor" }],
  })),
  "sends a result of 5 MiB": result({ content: says("x".repeat(5 * 2 ** 20)) }),
  "serves HTML on GET": (x) =>
    x.verb === "GET" && x.response.writeHead(200, { "content-type": "text/html" }).end("<p>"),
  "refuses DELETE": (x) => x.verb === "DELETE" && x.refuse(405),
  "never answers DELETE": (x) => x.verb === "DELETE" && x.hang(),
  "never answers ping": on("ping", (x) => x.hang()),
};

/** The bend, the outcome, and the finding that tells it from others with that outcome. */
const BROKEN = {
  "repeats its cursor": [list(() => ({ nextCursor: "a" })), "pagination_loop"],
  "repeats the empty cursor": [list(() => ({ nextCursor: "" })), "pagination_loop"],
  "never runs out of cursors": [
    list((cursor = "0") => ({ tools: [], nextCursor: String(Number(cursor) + 1) })),
    "pagination_loop",
  ],
  "has a number for a cursor": [list(() => ({ nextCursor: 2 })), "invalid_result"],
  "has no list in its result": [list(() => ({ tools: {} })), "invalid_result"],
  "lists no tool": [list(() => ({ tools: [] })), "contract_mismatch", "empty_catalog"],
  "lists a null": [list(() => ({ tools: [ECHO, null] })), "contract_mismatch", "invalid_tool"],
  "repeats a name on another page": [
    list((cursor) => (cursor ? { tools: [ECHO] } : { nextCursor: "a" })),
    "contract_mismatch",
    "duplicate_name",
  ],
  "has a dangling reference": [
    list(() => ({ tools: [ECHO, { ...OTHER, outputSchema: { type: "object", $ref: "#/$defs/x" } }] })),
    "contract_mismatch",
    "dangling_ref",
  ],
  "nests a schema without end": [
    on("tools/list", ({ response, answer }) => {
      const deep = `${'{"not":'.repeat(50_000)}{}${"}".repeat(50_000)}`;
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify(answer).replace('{"type":"object"}', deep));
    }),
    "contract_mismatch",
    "invalid_tool",
  ],
  "leaves out structured content": [result({ structuredContent: undefined }), "invalid_result"],
  "adds a key that its schema forbids": [
    result({ structuredContent: { text: call.arguments.text, more: 1 } }),
    "invalid_result",
  ],
  "leaves out content": [result({ content: undefined }), "invalid_result"],
  "reports an error in another shape": [result({ isError: true, structuredContent: { error: 1 } }), "tool_error"],
  "hides an error in a success": [result({ structuredContent: { text: "failed" } }), "wrong_answer"],
  "hides a 401 in a result": [
    result({ isError: true, content: says("The token has expired") }),
    "tool_error",
    "auth_error_in_result",
  ],
  "disowns a tool in a result": [result({ isError: true, content: says("Tool echo not found") }), "unknown_tool"],
  "disowns a tool in an error": [
    on("tools/call", (x) => x.refuse(200, {}, { code: -32602, message: "Unknown tool: echo" })),
    "unknown_tool",
  ],
  "turns ids into strings": [
    requests((x) => x.send({ ...x.answer, id: String(x.message.id) })),
    "protocol_error",
    "id_mismatch",
  ],
  "turns ids into numbers": [
    requests((x) => x.send({ ...x.answer, id: Number(x.message.id) })),
    "protocol_error",
    "id_mismatch",
  ],
  "has an id that cannot be printed": [
    requests((x) => x.send({ ...x.answer, id: { toString: 1 } })),
    "protocol_error",
    "id_mismatch",
  ],
  "has an error that cannot be printed": [
    on("tools/call", (x) => x.refuse(200, {}, { code: 1, message: { toString: 1 } })),
    "bad_framing",
    "malformed",
  ],
  "answers with other JSON": [(x) => x.send({ status: "ok" }), "bad_framing", "malformed"],
  "answers null": [(x) => x.send(null), "bad_framing", "malformed"],
  "streams garbage": [(x) => x.stream("data: {oops\n\n"), "bad_framing", "malformed"],
  "sends Latin-1": [
    on("tools/call", (x) => x.stream(Buffer.from(event(x.answer).replace("✓", "é"), "latin1"))),
    "bad_framing",
    "malformed",
  ],
  "answers with a sign-in page": [
    (x) => x.response.writeHead(200, { "content-type": "text/html" }).end("<p>"),
    "bad_framing",
    "not_mcp",
  ],
  "floods a JSON body": [
    ({ response }) => pour(response.writeHead(200, { "content-type": "application/json" }), " ".repeat(2 ** 20)),
    "bad_framing",
    "oversized",
  ],
  "floods with brackets": [
    (x) => x.stream(`data: ${"[".repeat(LIMITS.messageBrackets + 1)}\n\n`),
    "bad_framing",
    "oversized",
  ],
  "never ends the body of its 401": [
    ({ response }) => response.writeHead(401, { "content-type": "application/json" }).write("{"),
    "auth_invalid_token",
  ],
  "floods one event": [(x) => x.stream("data: ") + pour(x.response, "x".repeat(2 ** 20)), "bad_framing", "oversized"],
  "compresses a flood": [
    ({ response }) =>
      response
        .writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" })
        .end(gzipSync(Buffer.alloc(2 * LIMITS.messageBytes, 32))),
    "bad_framing",
    "oversized",
  ],
  "floods its pages": [
    list((cursor = "") => ({ tools: [], nextCursor: `${cursor}a`, pad: "x".repeat(4 * 2 ** 20) })),
    "bad_framing",
    "oversized",
  ],
  "ends a stream early": [
    on("tools/call", (x) => x.stream(progress) + x.response.end()),
    "transport_error",
    "stream_truncated",
  ],
  "resets a stream": [
    on("tools/call", (x) => x.stream() + x.response.write(progress, () => x.response.destroy())),
    "transport_error",
    "stream_truncated",
  ],
  "drops each connection": [(x) => x.hang().response.destroy(), "transport_error", "unreachable"],
  "is unavailable": [(x) => x.refuse(503), "transport_error", "retried"],
  "limits the rate": [(x) => x.refuse(429, {}, { code: -32000, message: "Slow down" }), "rate_limited"],
  "refuses the Host with 421": [(x) => x.refuse(421), "transport_error", "host_refused"],
  "refuses the Host with 403": [
    (x) => x.refuse(403, {}, { code: -32000, message: "Invalid Host: x" }),
    "forbidden",
    "host_refused",
  ],
  "is behind a firewall": [(x) => x.refuse(403), "forbidden", "blocked"],
  "wants another scope": [
    on("tools/call", (x) => x.refuse(403, { "www-authenticate": 'Bearer error="insufficient_scope"' })),
    "auth_insufficient_scope",
  ],
  "refuses everything in plain text": [(x) => x.refuse(400), "protocol_error"],
};

describe.each([LEGACY, MODERN])("on %s, a server that", (protocol) => {
  test.each(Object.entries(LEGAL))("%s is green", async (_, bend) => {
    const { url } = await wireServer(bend);
    expect(await checkOf(url, { protocol, call, sideChecksEvery: 0 })).toMatchObject({
      ...GREEN,
      protocol,
      findings: [],
    });
  });

  test.each(Object.entries(BROKEN))("%s is red", async (_, [bend, outcome, finding]) => {
    const server = await wireServer(bend);
    const check = await checkOf(server.url, { protocol, call });
    expect(check).toMatchObject({ outcome, findings: expect.arrayContaining(finding ? [finding] : []) });
    expect([check.contract_ok, check.synthetic_ok]).toContain(false);
    expect(server.sessions.size).toBe(0);
  });

  test("hangs gets a timeout", async () => {
    const { url } = await wireServer((x) => x.hang());
    expect(await checkOf(url, { protocol, timeout: 200 })).toMatchObject({
      live: false,
      ready: false,
      contract_ok: false,
      synthetic_ok: null,
      outcome: "timeout",
    });
  });

  test("reports progress for ever gets a timeout, and a cancellation", async () => {
    const server = await wireServer(on("tools/call", (x) => x.stream(progress)));
    expect(await checkOf(server.url, { protocol, call, timeout: 2000 })).toMatchObject({
      contract_ok: true,
      synthetic_ok: false,
      outcome: "timeout",
      findings: ["endless_progress"],
    });
    await expect.poll(() => callIn(server.seen).response.closed).toBe(true);
    await expect.poll(() => server.seen.some((x) => x.method === "notifications/cancelled")).toBe(protocol === LEGACY);
  });

  test("redirects is not followed", async () => {
    const elsewhere = await wireServer();
    const { url } = await wireServer((x) => x.refuse(307, { location: elsewhere.url }));
    expect(await checkOf(url, { protocol })).toMatchObject({
      live: true,
      outcome: "transport_error",
      findings: ["redirected"],
    });
    expect(elsewhere.seen).toEqual([]);
  });

  test("crosses parallel answers is found out by a nonce", async () => {
    const waiting = new Map();
    const { url } = await wireServer(
      on("tools/call", (x) => {
        const first = waiting.get(x.message.id);
        if (!first) return waiting.set(x.message.id, x.hang());
        x.send(first.answer);
        first.stream();
        first.response.end();
      }),
    );
    const check = await checkOf(url, { protocol, call: { tool: "echo", arguments: { text: "{{nonce}}" } } });
    expect(check).toMatchObject({ synthetic_ok: false, outcome: "wrong_answer", findings: ["answers_crossed"] });
  });
});

describe("in the handshake era", () => {
  const options = { protocol: LEGACY, call };

  test.each(PROTOCOLS.slice(0, 4))("%s is spoken, and its session is closed", async (protocol) => {
    const server = await wireServer();
    expect(await checkOf(server.url, { protocol, call })).toMatchObject({ ...GREEN, protocol });
    expect(server.seen.map((x) => x.method ?? x.verb)).toEqual([
      "initialize",
      "notifications/initialized",
      "tools/list",
      "tools/call",
      "DELETE",
    ]);
    expect(server.seen.at(-1).headers["mcp-protocol-version"]).toBe(protocol);
    expect(server.sessions.size).toBe(0);
  });

  test.each([
    [
      "a notification that gets 200",
      on("notifications/initialized", (x) => x.send(null)),
      "protocol_error",
      "notification_mishandled",
    ],
    ["a null cursor", list(() => ({ nextCursor: null })), "invalid_result", "null_cursor"],
    ["a session that the next replica lacks", on("tools/list", (x) => x.refuse(404)), "protocol_error", "session_lost"],
    [
      "an unknown version",
      on("initialize", ({ answer }) => void Object.assign(answer.result, { protocolVersion: "1.0" })),
      "protocol_error",
      "version_unsupported",
    ],
  ])("%s is red", async (_, bend, outcome, finding) => {
    const server = await wireServer(bend);
    expect(await checkOf(server.url, options)).toMatchObject({
      contract_ok: false,
      outcome,
      findings: expect.arrayContaining([finding]),
    });
    expect(server.sessions.size).toBe(0);
  });

  test("a server that waits for its ping to be answered is green", async () => {
    const { url, seen } = await wireServer((x) => {
      if (x.method === "tools/call") x.stream(event({ jsonrpc: "2.0", id: "p", method: "ping" }));
      if (x.message.id === "p" && x.message.result) callIn(seen).response.end(event(callIn(seen).answer));
    });
    expect(await checkOf(url, options)).toMatchObject(GREEN);
  });

  test("a stream that the server closes on purpose is resumed", async () => {
    const { url, seen } = await wireServer((x) => {
      if (x.method === "tools/call") x.stream("id: 7\nretry: 1\ndata:\n\n") + x.response.end();
      if (x.headers["last-event-id"] === "7") x.stream(event(callIn(seen).answer));
    });
    expect(await checkOf(url, options)).toMatchObject(GREEN);
  });

  test("an event stream cannot send the token to another origin", async () => {
    const elsewhere = await wireServer();
    const { url } = await wireServer((x) =>
      x.verb === "GET" ? x.stream(`event: endpoint\ndata: ${elsewhere.url}\n\n`) : x.refuse(405),
    );
    expect(await checkOf(url, { token: () => "sesame" })).toMatchObject({ ready: false, findings: ["redirected"] });
    expect(elsewhere.seen).toEqual([]);
  });
});

describe("in the stateless era", () => {
  const options = { protocol: MODERN, call };
  const refusal = (status, code, data) => (x) => x.refuse(status, {}, { code, message: "No", data });

  test.each([
    ["-32601 in a 200", refusal(200, -32601)],
    ["-32000 in a 400", refusal(400, -32000)],
    ["a list of older versions", refusal(400, -32022, { supported: [LEGACY] })],
    ["a bare 500", (x) => x.refuse(500)],
    ["a 202", (x) => x.refuse(202)],
    ["an empty result", (x) => x.send({ ...x.answer, result: {} })],
    ["silence", (x) => x.hang()],
  ])("discovery that gets %s is a downgrade", async (name, bend) => {
    const { url } = await wireServer(on("server/discover", bend));
    const timeout = name === "silence" ? 3000 : 60_000;
    expect(await checkOf(url, { ...options, timeout })).toMatchObject({
      ...GREEN,
      protocol: LEGACY,
      findings: ["protocol_downgrade"],
    });
  });

  test.each([
    ["401", (x) => x.refuse(401), "auth_invalid_token"],
    ["403", (x) => x.refuse(403), "forbidden"],
    ["429", (x) => x.refuse(429), "rate_limited"],
    ["lost headers", refusal(400, -32020), "protocol_error"],
    ["only newer versions", refusal(400, -32022, { supported: ["2030-01-01"] }), "protocol_error"],
  ])("discovery that gets %s is not hidden by a downgrade", async (_, bend, outcome) => {
    const server = await wireServer(on("server/discover", bend));
    expect(await checkOf(server.url, options)).toMatchObject({ live: true, ready: false, outcome });
    expect(server.seen).toHaveLength(1);
  });

  test("a pinned version is never downgraded", async () => {
    const { url } = await wireServer(on("server/discover", refusal(404, -32601)));
    expect(await checkOf(url, { ...options, pinned: true })).toMatchObject({ ready: false, outcome: "protocol_error" });
  });

  test.each([
    ["a list without cache hints", list(() => ({ ttlMs: undefined })), "invalid_result", ["cache_hints_missing"]],
    ["a result of an unknown type", result({ resultType: "later" }), "invalid_result", []],
    [
      "a call that never stops asking",
      result({ resultType: "input_required", requestState: "s" }),
      "protocol_error",
      [],
    ],
    [
      "a call that asks once to be resumed",
      (x) => x.message.params.requestState || result({ resultType: "input_required", requestState: "s" })(x),
      "ok",
      [],
    ],
    ["a null cursor", list(() => ({ nextCursor: null })), "invalid_result", ["null_cursor"]],
    [
      "an invalid header annotation",
      list(() => ({ tools: [ECHO, { ...OTHER, inputSchema: { type: "object", "x-mcp-header": "A" } }] })),
      "contract_mismatch",
      ["client_incompatible"],
    ],
  ])("%s is judged", async (_, bend, outcome, findings) => {
    const { url } = await wireServer(bend);
    expect(await checkOf(url, options)).toMatchObject({ outcome, findings: expect.arrayContaining(findings) });
  });
});

test("something that does not speak HTTP is not live", async () => {
  const origin = await listen(({ socket }) => socket.end("SSH-2.0\r\n"));
  expect(await checkOf(origin)).toMatchObject({ live: false, outcome: "transport_error" });
});
