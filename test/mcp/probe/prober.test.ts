import { describe, expect, test } from "vitest";
import { parseManifest } from "../../../src/mcp/catalog/manifest-file.js";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { ECHO, OTHER } from "./servers/answers.js";
import { checkOf, event, on, proberOf, wireServer } from "./support.js";

const call = { tool: "echo" };
const manifest = (fields) => parseManifest({ file: "manifest", text: JSON.stringify(fields) });
const methodsOf = (server) => server.seen.map((x) => x.method);
const health = (x) => x.path.startsWith("/health") && x.refuse(x.path === "/health/down" ? 503 : 200);
const wants =
  (token, challenge = () => ({})) =>
  (x) =>
    x.path === "/mcp" && x.headers.authorization !== `Bearer ${token}` && x.refuse(401, challenge(x));

describe("statuses", () => {
  test("an expired token leaves the health URLs green, and they never see it", async () => {
    const server = await wireServer((x) => health(x) || wants("fresh")(x));
    const urls = { live: `${server.origin}/health/live`, ready: `${server.origin}/health/ready` };
    expect(await checkOf(server.url, { call, token: () => "expired", health: urls })).toMatchObject({
      ...{ live: true, ready: true, contract_ok: false, synthetic_ok: false },
      ...{ outcome: "auth_invalid_token", protocol: null, tools_digest: null },
    });
    expect(server.seen.filter((x) => x.headers.authorization).map((x) => x.path)).toEqual(["/mcp"]);
  });

  test("a health URL that fails is never an ok outcome", async () => {
    const server = await wireServer(health);
    const check = await checkOf(server.url, { health: { ready: `${server.origin}/health/down` } });
    expect(check).toMatchObject({ live: true, ready: false, contract_ok: true, outcome: "transport_error" });
  });

  test("no tool is called unasked, in an instance check, unlisted, forbidden or no longer read-only", async () => {
    const server = await wireServer();
    expect((await checkOf(server.url)).synthetic_ok).toBe(null);
    expect((await proberOf(server.url, { call }).check({ call: false })).check.synthetic_ok).toBe(null);
    expect(await checkOf(server.url, { call: { tool: "gone" } })).toMatchObject({
      synthetic_ok: false,
      outcome: "unknown_tool",
    });
    const manifests = () => [manifest({ tools: [{ name: "ec*", class: "forbidden" }] })];
    expect(await checkOf(server.url, { call, manifests })).toMatchObject({
      synthetic_ok: false,
      outcome: "contract_mismatch",
    });
    server.tools = [{ ...ECHO, annotations: { readOnlyHint: false } }];
    expect(await checkOf(server.url, { call, manifests: () => [manifest({ tools: [ECHO] })] })).toMatchObject({
      synthetic_ok: false,
      outcome: "contract_mismatch",
    });
    expect(methodsOf(server)).not.toContain("tools/call");
  });

  test("a call that hangs doesn't cost the contract its lists", async () => {
    const { url } = await wireServer((x) => {
      if (x.method === "server/discover") x.answer.result.capabilities = { tools: {}, prompts: {} };
      if (x.method === "tools/call") x.hang();
      if (x.method !== "prompts/list") return;
      const result = { prompts: [{ name: "p" }], resultType: "complete", ttlMs: 0, cacheScope: "public" };
      x.send({ jsonrpc: "2.0", id: x.message.id, result });
    });
    const manifests = () => [manifest({ prompts: [{ name: "p" }] })];
    expect(await checkOf(url, { call, manifests, timeout: 2000 })).toMatchObject({
      contract_ok: true,
      outcome: "timeout",
    });
  });

  test("a server without tools is green, unless the manifest needs one", async () => {
    const { url } = await wireServer(
      on("server/discover", ({ answer }) => void Object.assign(answer.result, { capabilities: {} })),
    );
    expect(await checkOf(url)).toMatchObject({ contract_ok: true });
    expect(await checkOf(url, { manifests: () => [manifest({ tools: [ECHO] })] })).toMatchObject({
      contract_ok: false,
    });
  });

  test("a list of prompts that fails blocks only a manifest that needs one", async () => {
    const { url } = await wireServer(
      on("server/discover", ({ answer }) => void Object.assign(answer.result.capabilities, { prompts: {} })),
    );
    expect(await checkOf(url, { everyList: true })).toMatchObject({ contract_ok: true, findings: ["list_failed"] });
    const manifests = () => [manifest({ tools: [ECHO, OTHER], prompts: [{ name: "greet" }] })];
    expect(await checkOf(url, { manifests })).toMatchObject({ contract_ok: false });
  });
});

describe("retries", () => {
  test("the first attempt is recorded, and there is only one more", async () => {
    let failures = 1;
    const server = await wireServer(on("tools/list", (x) => failures-- > 0 && x.refuse(404)));
    const prober = proberOf(server.url, { protocol: LEGACY });
    expect((await prober.check()).check).toMatchObject({
      outcome: "ok",
      firstOutcome: "protocol_error",
      findings: ["retried", "session_lost"],
    });
    failures = 5;
    expect((await prober.check()).check.outcome).toBe("protocol_error");
    expect(failures).toBe(3);
    expect(server.sessions.size).toBe(0);
  });

  test("a call is never repeated", async () => {
    const server = await wireServer(on("tools/call", (x) => x.refuse(503)));
    await checkOf(server.url, { call });
    expect(methodsOf(server).filter((method) => method === "tools/call")).toHaveLength(1);
  });

  test.each([
    ["a new token that works", (refused) => (refused ? "fresh" : "old"), "ok", []],
    [
      "a new token that is refused too",
      (refused) => `${refused}-again`,
      "auth_invalid_token",
      ["fresh_token_refused", "retried"],
    ],
    [
      "a refresh that fails",
      (refused) => (refused ? Promise.reject(new Error("invalid_grant")) : "old"),
      "auth_invalid_token",
      ["token_unavailable"],
    ],
  ])("a 401 and then %s", async (_, token, outcome, findings) => {
    const { url } = await wireServer(wants("fresh"));
    expect(await checkOf(url, { token })).toMatchObject({ live: true, outcome, firstOutcome: outcome, findings });
  });
});

describe("between checks", () => {
  test("each change of the catalog is reported once", async () => {
    const server = await wireServer();
    const prober = proberOf(server.url);
    const changesTo = async (tools) => {
      server.tools = tools;
      return (await prober.check()).changes.map(({ change }) => change);
    };
    expect(await changesTo([ECHO, OTHER])).toEqual([]);
    const next = [
      { ...ECHO, description: "New.", inputSchema: { type: "object" } },
      { ...OTHER, name: "third" },
    ];
    expect(await changesTo(next)).toEqual(["schema_changed", "description_changed", "tool_removed", "tool_added"]);
    expect(await changesTo(next)).toEqual([]);
  });

  test.each([
    ["tools", [OTHER, ECHO]],
    [
      "properties",
      [
        {
          ...ECHO,
          inputSchema: { type: "object", properties: { times: { type: "integer" }, text: { type: "string" } } },
        },
        OTHER,
      ],
    ],
  ])("%s in a new order are a finding, and no change", async (_, tools) => {
    const server = await wireServer();
    const prober = proberOf(server.url);
    const { tools_digest } = (await prober.check()).check;
    server.tools = tools;
    expect(await prober.check()).toMatchObject({
      changes: [],
      check: { outcome: "ok", tools_digest, findings: ["unstable_order"] },
    });
  });

  test("the verdict and the call follow the manifests now accepted", async () => {
    const server = await wireServer();
    const renamed = { ...ECHO, name: "echo_v2" };
    const [old, next] = [ECHO, renamed].map((tool) =>
      manifest({ tools: [tool, OTHER], synthetic: { tool: tool.name } }),
    );
    let accepted = [next, old];
    const prober = proberOf(server.url, { manifests: () => accepted });
    expect((await prober.check()).check).toMatchObject({ contract_ok: true, synthetic_ok: true });
    accepted = [next];
    expect((await prober.check()).check).toMatchObject({
      contract_ok: false,
      synthetic_ok: false,
      outcome: "contract_mismatch",
    });
  });

  test("a server that loses the newer era is a downgrade, and blocks only if the manifest says so", async () => {
    let isOld = false;
    const { url } = await wireServer(on("server/discover", (x) => isOld && x.refuse(400)));
    const prober = proberOf(url);
    await prober.check();
    isOld = true;
    expect((await prober.check()).check).toMatchObject({ outcome: "ok", findings: ["protocol_downgrade"] });
    const manifests = () => [manifest({ protocols: [MODERN], tools: [ECHO, OTHER] })];
    expect(await checkOf(url, { manifests })).toMatchObject({
      outcome: "contract_mismatch",
      findings: ["protocol_downgrade", "protocol_not_allowed"],
    });
  });
});

describe("findings that leave every status green", () => {
  const WELL_KNOWN = "/.well-known/oauth-protected-resource/mcp";
  const metadataAt = (path) => (x) => x.path === path && x.send({ authorization_servers: [x.origin] });
  const naming = (path) => (x) => ({ "www-authenticate": `Bearer resource_metadata="${x.origin}${path}"` });
  const echoing = ({ answer, message }) =>
    void Object.assign(answer.result, { protocolVersion: message.params.protocolVersion });
  const progress = event({ jsonrpc: "2.0", method: "notifications/progress", params: {} });
  const late = async (x) => {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    x.stream(progress + progress + event(x.answer));
  };

  test.each([
    ["a sound challenge", (x) => wants("sesame", naming("/meta"))(x) || metadataAt("/meta")(x), []],
    ["metadata only at the well-known path", (x) => wants("sesame")(x) || metadataAt(WELL_KNOWN)(x), []],
    ["a challenge that leads nowhere", wants("sesame", naming("/meta")), ["auth_discovery_broken"]],
    ["no metadata at all", wants("sesame"), ["auth_discovery_broken"]],
    ["400 for an unknown session", (x) => x.session?.startsWith("0000") && x.refuse(400), ["session_unrecoverable"]],
    ["an echo of any version", on("initialize", echoing), ["false_version_claim"]],
    [
      "400 for a newer version",
      (x) => x.message.params?.protocolVersion > MODERN && x.refuse(400),
      ["newer_version_refused"],
    ],
    [
      "an older version",
      on("initialize", ({ answer }) => void Object.assign(answer.result, { protocolVersion: "2025-03-26" })),
      ["protocol_downgrade"],
    ],
    ["progress that is held back", on("tools/call", late), ["sse_buffered"]],
    [
      "a large result",
      on("tools/call", ({ answer }) => void Object.assign(answer.result, { pad: "x".repeat(65_536) })),
      ["over_size_budget"],
    ],
  ])("%s", async (_, bend, findings) => {
    const server = await wireServer(bend);
    const options = { protocol: LEGACY, call, token: () => "sesame", sideChecksEvery: 0, sizeBudget: 65_536 };
    expect(await checkOf(server.url, options)).toMatchObject({ outcome: "ok", findings });
    expect(server.sessions.size).toBe(0);
  });

  test("metadata at another origin is not fetched", async () => {
    const elsewhere = await wireServer();
    const { url } = await wireServer(wants("sesame", () => naming("/meta")(elsewhere)));
    expect(await checkOf(url, { token: () => "sesame", sideChecksEvery: 0 })).toMatchObject({ findings: [] });
    expect(elsewhere.seen).toEqual([]);
  });
});

test.each([
  [{ name: "orders.find" }, { namePunctuation: "_-" }],
  [{ name: "x".repeat(60) }, { prefix: "billing__", maxNameLength: 64 }],
  [{ inputSchema: { type: "object", properties: { extra: true } } }, { booleanSchemas: false }],
  [{ outputSchema: { $schema: "http://json-schema.org/draft-07/schema#", type: "object" } }, { dialects: ["2020-12"] }],
])("the legal tool %j blocks only for a client with %j", async (fields, limits) => {
  const server = await wireServer();
  const clients = [{ name: "host", ...limits }];
  expect(await checkOf(server.url, { clients })).toMatchObject({ contract_ok: true });
  server.tools = [ECHO, { ...OTHER, ...fields }];
  expect(await checkOf(server.url)).toMatchObject({ contract_ok: true });
  expect(await checkOf(server.url, { clients })).toMatchObject({
    contract_ok: false,
    findings: ["client_incompatible"],
  });
});
