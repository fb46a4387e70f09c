// Hosts that tidy tools in ways that no framework taught us, fresh and stale.
import { createHash, randomUUID } from "node:crypto";
import { checkClient, explain } from "mcp-firedrill";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/mcp/convergence/audit.js";
import { connected } from "./sdk-adapters.js";

const MODERN = "2026-07-28";
const LEGACY = "2025-11-25";
const deploying = (name, ...deploys) => ({
  name,
  protocols: [MODERN],
  expect: ["quiet"],
  changes: deploys.map((deploy, index) => ({ at: `${10 * (index + 1)}m`, deploy })),
});
const ticket = (ticketId) => ({ type: "object", properties: { ticketId }, required: ["ticketId"] });
const STEADY = deploying("steady");
const RENAME = deploying("rename", { rename: { search_orders: "search_orders_v2" } });
const REQUIRE = deploying("require", {
  require: { read_ticket: "projectId" },
  add: [{ name: "ping", description: "Ping." }],
});
const LIMIT = deploying("limit", { alter: { read_ticket: { inputSchema: ticket({ type: "string", maxLength: 8 }) } } });
const REWORD = deploying("reword", { alter: { read_ticket: { description: "Read a ticket." } } });

/** It lists on every use. `keep` makes its registry of the last one and the tidied listing. */
const host = (tidy, keep = (_, listed) => listed, sdk = "v2 pinned") => ({
  name: "host",
  async connect(server) {
    const client = await connected(sdk, server);
    const id = randomUUID();
    let registry = [];
    return {
      async tools() {
        const listed = (await client.listTools()).tools.map((tool, index) => tidy(tool, { id, index }));
        registry = keep(registry, listed);
        return registry;
      },
    };
  },
});
const check = (adapter, ...scenarios) => checkClient(adapter, { scenarios });
const outline = (results) => results.map(({ status, verdict }) => `${status} ${verdict}`);

const inSchema = (change) => (tool) => ({ ...tool, inputSchema: change(tool.inputSchema) });
const inArguments = (change) =>
  inSchema((schema) => ({
    ...schema,
    properties: Object.fromEntries(Object.entries(schema.properties ?? {}).map(change)),
  }));
const named = (name) => (tool, context) => ({ ...tool, name: name(tool.name, context) });
const without = (key) => (tool) =>
  JSON.parse(JSON.stringify(tool, (name, value) => (name === key ? undefined : value)));
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 8);
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const prefixed = named((name) => `mcp__desk__${name}`);

const TIDYINGS = {
  "added keywords": inSchema((schema) => ({
    $schema: "draft-07",
    properties: {},
    ...schema,
    additionalProperties: false,
  })),
  "a dropped keyword": without("maxLength"),
  "types in capitals": inArguments(([name, schema]) => [name, { ...schema, type: schema.type.toUpperCase() }]),
  "every argument required": inSchema((schema) => ({ ...schema, required: Object.keys(schema.properties ?? {}) })),
  "required in any order": inSchema((schema) => ({
    ...schema,
    required: schema.required?.toSorted(() => Math.random() - 0.5),
  })),
  "wrapped arguments": inSchema((input) => ({ type: "object", properties: { input } })),
  "arguments in snake case": inArguments(([name, schema]) => [snake(name), schema]),
  "an argument of its own": inSchema((schema) => ({ ...schema, properties: { ...schema.properties, why: {} } })),
  "an argument of its own for writes": (tool) =>
    tool.annotations?.readOnlyHint ? tool : TIDYINGS["an argument of its own"](tool),
  "a prefix": prefixed,
  "a prefix for each connection": named((name, { id }) => `${id}.${name}`),
  "names in camel case": named((name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())),
  "a hash after each name": named((name) => `${name}_${hash(name)}`),
  "long names cut": named((name) =>
    name.length > 15 ? `support_desk_tool_${name.slice(0, 7)}${hash(name)}` : `support_desk_tool_${name}`,
  ),
  "opaque names": named(hash),
  "nulls and a label": (tool) => ({ title: null, ...tool, description: `[desk] ${tool.description}` }),
  "only names and schemas": ({ name, inputSchema }) => ({ name: `desk-${name}`, inputSchema }),
};

describe.each(Object.entries(TIDYINGS))("a host with %s", (_, tidy) => {
  test("passes if it is fresh", async () => {
    const results = await check(host(tidy), RENAME, REQUIRE);
    expect(outline(results), results.map(explain).join("\n")).toEqual(["pass converged", "pass converged"]);
    expect(results.map(({ evidence }) => audit(evidence).verdict)).toEqual(["converged", "converged"]);
  });

  test("fails if it lists, but keeps what it had", async () => {
    const [renamed, required] = await check(
      host(tidy, (old, listed) => (old.length > 0 ? old : listed)),
      RENAME,
      REQUIRE,
    );
    expect(outline([renamed, required])).toEqual(["fail stale", "fail stale"]);
    expect(renamed.differences).toEqual(["it doesn't offer search_orders_v2", "the server doesn't have search_orders"]);
    expect(required.differences).toEqual([
      "it doesn't offer ping",
      "it has another definition of read_ticket, in inputSchema.properties.projectId and inputSchema.required",
    ]);
  });
});

describe("a change that the tidying hides never passes", () => {
  const ADD_AND_LIMIT = deploying("both", { ...LIMIT.changes[0].deploy, require: { read_ticket: "projectId" } });
  const strict = (tool) => TIDYINGS["every argument required"](without("maxLength")(tool));
  const limit = "read_ticket, in inputSchema.properties.ticketId.maxLength";

  test.each([
    ["a dropped keyword", without("maxLength"), LIMIT, limit],
    ["beside a change that shows", strict, ADD_AND_LIMIT, limit],
    ["before a change that shows", strict, deploying("two", LIMIT.changes[0].deploy, REWORD.changes[0].deploy), limit],
    ["half of a change", without("required"), REQUIRE, "read_ticket, in inputSchema.required"],
    ["a name that is cut", named((name) => name.slice(0, 13)), RENAME, "search_orders, in name"],
    [
      "a description of its own",
      (tool) => ({ ...tool, description: "A tool." }),
      REWORD,
      "read_ticket, in description",
    ],
  ])("%s", async (_, tidy, scenario, where) => {
    const results = await check(host(tidy), STEADY, scenario);
    expect(outline(results)).toEqual(["pass converged", "fail stale"]);
    expect(results[1].differences).toContain(`its tidying hides the change to ${where}`);
  });

  test("a field that it never shows is unknown", async () => {
    const [result] = await check(host(without("description")), REWORD);
    expect(result).toMatchObject({ status: "unknown", verdict: "unverifiable" });
    expect(explain(result)).toContain("it doesn't show the change to read_ticket, in description");
  });

  test.each([
    ["one that it was first given", REWORD],
    [
      "one that came later",
      deploying("later", { add: [{ name: "ping" }] }, { alter: { ping: { description: "Ping." } } }),
    ],
    ["one that changed at once", { ...REWORD, changes: [{ ...REWORD.changes[0], at: "100ms" }] }],
  ])("a cache that outlives the connection is not taken for tidying: %s", async (_, scenario) => {
    const cache = new Map();
    const cached = (tool) => cache.get(tool.name) ?? cache.set(tool.name, tool).get(tool.name);
    const eager = async (server) => {
      const client = await host(cached).connect(server);
      await client.tools();
      return client;
    };
    expect(outline(await check({ name: "cached", connect: eager }, scenario))).toEqual(["fail stale"]);
  });

  test("but one that it shows in another place does", async () => {
    const told = inArguments(([name, { maxLength, ...schema }]) => [
      name,
      { ...schema, description: `up to ${maxLength}` },
    ]);
    expect(outline(await check(host(told), LIMIT))).toEqual(["pass converged"]);
  });
});

describe("what is not tidying", () => {
  const only = (name, change) => (tool) => (tool.name === name ? change(tool) : tool);

  test.each([
    [
      "one name of its own",
      only(
        "add_note",
        named(() => "add_note_v1"),
      ),
      "the server doesn't have add_note_v1",
    ],
    ["a lost argument", only("add_note", without("text")), "add_note, in inputSchema.properties.text"],
    ["a form that keeps changing", (tool) => ({ ...tool, title: `${Date.now()}` }), "read_ticket, in title"],
  ])("%s", async (_, tidy, words) => {
    const [result] = await check(host(tidy), STEADY);
    expect(result).toMatchObject({ status: "fail", verdict: "stale" });
    expect(explain(result)).toContain(words);
  });

  test("an argument that the server has dropped, and a cache has kept", async () => {
    const DROP = deploying("drop", { alter: { add_note: { inputSchema: ticket({ type: "string", maxLength: 32 }) } } });
    const cache = {};
    const cached = only(
      "add_note",
      inSchema((schema) => ({ ...schema, properties: Object.assign(cache, schema.properties) })),
    );
    const [result] = await check(host(cached), DROP);
    expect(result).toMatchObject({ status: "fail", verdict: "stale" });
    expect(explain(result)).toContain("add_note, in inputSchema.properties.text");
  });

  test("half of a change, lost in a merge", async () => {
    const merged = (old, listed) =>
      listed.map((tool) => {
        const { required } = (old.find(({ name }) => name === tool.name) ?? tool).inputSchema;
        return inSchema((schema) => ({ ...schema, required }))(tool);
      });
    const [result] = await check(
      host((tool) => prefixed(TIDYINGS["added keywords"](tool)), merged),
      REQUIRE,
    );
    expect(result).toMatchObject({ status: "fail", verdict: "stale" });
    expect(result.differences).toEqual(["it has another definition of read_ticket, in inputSchema.required"]);
    expect(result.tidying).toEqual([
      "adds inputSchema.$schema, inputSchema.additionalProperties and inputSchema.properties",
      "rewrites name",
    ]);
  });
});

describe("a host that filters", () => {
  const isKept = ([name]) => name !== "customer";
  const ownCustomer = inSchema(({ properties = {}, required = [] }) => ({
    type: "object",
    properties: Object.fromEntries(Object.entries(properties).filter(isKept)),
    required: required.filter((name) => isKept([name])),
  }));
  const filtering = (withholds, { drops = /add_note/, keep = (_, listed) => listed } = {}) => ({
    ...host(
      (tool) => prefixed(ownCustomer(tool)),
      (old, listed) => keep(old, listed).filter(({ name }) => !drops.test(name)),
    ),
    withholds,
  });
  const STATED = ["add_*", "*.customer"];

  test("passes once that is stated", async () => {
    expect(outline(await check(filtering(STATED), RENAME, REQUIRE))).toEqual(["pass converged", "pass converged"]);
  });

  test.each([
    [["*.customer"], "it doesn't offer add_note"],
    [["add_note"], "search_orders, in inputSchema.properties.customer"],
  ])("fails for what %j leaves unstated", async (withholds, words) => {
    const [result] = await check(filtering(withholds), STEADY);
    expect(result).toMatchObject({ status: "fail", next: expect.stringContaining("`withholds`") });
    expect(explain(result)).toContain(words);
  });

  test("still fails if it is stale", async () => {
    const keep = (old, listed) => (old.length > 0 ? old : listed);
    const [result] = await check(filtering(STATED, { keep }), RENAME);
    expect(result).toMatchObject({ status: "fail", next: expect.not.stringContaining("`withholds`") });
    expect(result.differences).toEqual(["it doesn't offer search_orders_v2", "the server doesn't have search_orders"]);
  });

  test.each([
    ["all that changes", ["search_*", "*.customer"], /search_/, RENAME],
    ["every tool", ["*"], /./, STEADY],
  ])("earns no pass by withholding %s", async (_, withholds, drops, scenario) => {
    expect(outline(await check(filtering(withholds, { drops }), scenario))).toEqual(["unknown unverifiable"]);
  });

  test("must state it as a list", async () => {
    await expect(check(filtering("add_note"), STEADY)).rejects.toThrow("withholds must be a list of names");
  });
});

test.each([
  ["one signal", ["10m"]],
  ["two signals at once", ["10m", "10m"]],
])("a host that lists the moment that it hears of a change is fresh after %s", async (_, times) => {
  const connect = async (server) => {
    let tools = [];
    const refresh = async () => {
      ({ tools } = await client.listTools());
    };
    const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: refresh } };
    const client = await connected("v2 pinned", server, { listChanged });
    await refresh();
    return { tools: () => tools };
  };
  const changes = times.map((at, index) => ({ at, deploy: { add: [{ name: `new_${index}` }] } }));
  const results = await check({ name: "prompt", connect }, { ...STEADY, server: { pages: 2 }, changes });
  expect(outline(results)).toEqual(["pass converged"]);
});

describe("eras", () => {
  const same = (tool) => tool;
  const on = (...protocols) => ({ ...RENAME, protocols: protocols.length > 0 ? protocols : undefined });
  const eras = (results) => results.map(({ protocol, status, unspoken }) => [protocol, status, ...unspoken]);
  const either = {
    name: "caches before 2026-07-28",
    async connect(server) {
      const client = await connected("v2", server, { versionNegotiation: { mode: "auto" } });
      const list = async () => (await client.listTools()).tools;
      const first = await list();
      return { tools: () => (client.getProtocolEra() === "modern" ? list() : first) };
    },
  };

  test("each that the client speaks is tried", async () => {
    expect(eras(await check(either, on()))).toEqual([
      [LEGACY, "fail"],
      [MODERN, "pass"],
    ]);
  });

  test("a scenario's protocols are the ones that are tried", async () => {
    expect(eras(await check(either, on("2025-03-26", "2025-06-18")))).toEqual([
      ["2025-03-26", "fail"],
      ["2025-06-18", "fail"],
    ]);
  });

  test("a client may choose an older version within the era", async () => {
    const connect = async (server) => {
      const client = await connected("v2", server, { supportedProtocolVersions: ["2025-06-18"] });
      return { tools: async () => (await client.listTools()).tools };
    };
    expect(eras(await check({ name: "older", connect }, on()))).toEqual([["2025-06-18", "pass", MODERN]]);
  });

  test("one that it doesn't speak is said", async () => {
    const results = await check(host(same), on());
    expect(eras(results)).toEqual([[MODERN, "pass", LEGACY]]);
    expect(explain(results[0])).toContain(`It doesn't speak ${LEGACY}.`);
  });

  test("a client that speaks none never passes", async () => {
    const results = await check(host(same, undefined, "v1"), on(MODERN));
    expect(eras(results)).toEqual([[MODERN, "unknown", MODERN]]);
    expect(results[0].reason).toMatch(/^It doesn't speak 2026-07-28\. .*Unsupported protocol version/);
  });

  test("one that it speaks only at times is not left out", async () => {
    const sdks = ["v1", "v1", "v1", "v2 pinned"];
    const connect = (server) => host(same, undefined, sdks.shift() ?? "v1").connect(server);
    const results = await check({ name: "fickle", connect }, on(), { ...on(), name: "again" });
    expect(results.map(({ status }) => status)).toEqual(["pass", "unknown", "pass", "pass"]);
  });

  test("an error on an era that it does speak is the adapter's", async () => {
    const connect = async (server) => {
      await connected("v2 pinned", server);
      throw new Error("no model key");
    };
    await expect(check({ name: "broken", connect }, on())).rejects.toThrow("no model key");
  });
});
