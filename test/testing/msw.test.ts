import { once } from "node:events";
import { setImmediate as turn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import {
  Client,
  ClientCredentialsProvider,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { toolError } from "mcp-firedrill";
import { MockServer } from "mcp-firedrill/msw";
import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { connected } from "./sdk-adapters.js";

const mcp = new MockServer({ url: "https://desk.example/v1/desk:mcp" });
const network = setupServer(...mcp.handlers);
const READ = { name: "read_ticket", arguments: { ticketId: "T-1" } };

beforeAll(() => network.listen({ onUnhandledRequest: "error" }));
afterEach(() => {
  vi.useRealTimers();
  mcp.reset();
  network.resetHandlers();
});
afterAll(() => network.close());

async function open(sdk, options, url = mcp.url) {
  const client = await connected(sdk, { url }, options);
  onTestFinished(() => client.close());
  return client;
}

const namesOf = ({ tools }) => tools.map(({ name }) => name);

describe.each(["v1", "v2", "v2 pinned"])("the %s client, on the global fetch", (sdk) => {
  test("meets a fault from its start until it is lifted", async () => {
    const client = await open(sdk);
    const fault = mcp.start({ fault: "token-expired" });
    await expect(client.callTool(READ)).rejects.toThrow();
    expect(fault.touched).toBeGreaterThan(0);
    fault.lift();
    expect((await client.callTool(READ)).structuredContent).toHaveProperty("subject");
  });

  test("hears of a deployment and its rollback on its stream", async () => {
    const onChanged = vi.fn();
    await open(sdk, { listChanged: { tools: { onChanged, debounceMs: 0 } } });
    await vi.waitFor(() => expect(mcp.listeners).toBe(1), 30_000);
    mcp.deploy({ rename: { $dependent: "find_orders" } });
    await vi.waitFor(() => expect(onChanged).toHaveBeenCalledTimes(1), 30_000);
    mcp.rollback();
    await vi.waitFor(() => expect(onChanged).toHaveBeenCalledTimes(2), 30_000);
    expect(onChanged.mock.calls.map(([, tools]) => tools[1].name)).toEqual(["find_orders", "search_orders"]);
  });

  test("leaves no stream open when it closes, even after a garbage collection", async () => {
    const client = await open(sdk, { listChanged: { tools: { onChanged: () => {} } } });
    await vi.waitFor(() => expect(mcp.listeners).toBe(1), 30_000);
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")();
    await client.close();
    await vi.waitFor(() => expect(mcp.listeners).toBe(0), 5000);
  });
});

test("progress arrives piece by piece, on the test's fake timers", async () => {
  vi.useFakeTimers();
  const client = await open("v1");
  mcp.start({ fault: "slow-with-progress", by: "2s" });
  const [onprogress, done] = [vi.fn(), vi.fn()];
  const call = client.callTool(READ, undefined, { onprogress }).then(done);
  while (onprogress.mock.calls.length < 1) await turn();
  await vi.advanceTimersByTimeAsync(1000);
  while (onprogress.mock.calls.length < 2) await turn();
  expect(done).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  await call;
  expect(done.mock.calls[0][0].structuredContent).toHaveProperty("subject");
});

test("a fault sets no timer unless it has an end", async () => {
  vi.useFakeTimers();
  const client = await open("v2 pinned");
  mcp.start({ fault: "tool-removed", tool: "add_note" });
  mcp.start({ fault: "tool-removed", tool: "list_tickets", for: "1m" });
  expect(namesOf(await client.listTools())).toEqual(["read_ticket", "search_orders", "suggest_articles"]);
  expect(vi.getTimerCount()).toBe(1);
  vi.runAllTimers();
  expect(namesOf(await client.listTools()).slice(3)).toEqual(["list_tickets"]);
});

test("a fault written in code can rewrite, cut and hang", async () => {
  const client = await open("v2 pinned");
  const start = (decision) =>
    mcp.start({ fault: { name: "mine", layer: "edge", arm: () => () => decision }, times: 1 });
  start({ result: (result) => ({ ...result, ...toolError("no") }) });
  expect(await client.callTool(READ)).toMatchObject({ isError: true });
  start({ answer: { cut: "connection reset" } });
  await expect(fetch(mcp.url)).rejects.toThrow(TypeError);
  start({ delay: Infinity });
  await expect(fetch(mcp.url, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a bug in a fault fails the test at the reset, whatever the host made of it", async () => {
  mcp.start({ fault: { name: "mine", layer: "edge", arm: () => (exchange) => exchange.no.such } });
  await fetch(mcp.url);
  expect(() => mcp.reset()).toThrow('the fault "mine" threw');
});

test("a stream that is reset fails its reader", async () => {
  await (await open("v2 pinned")).callTool(READ);
  const { headers, message } = mcp.requests.at(-1);
  mcp.start({ fault: "stream-cut", how: "reset" });
  const response = await fetch(mcp.url, { method: "POST", headers, body: JSON.stringify(message) });
  expect(response.status).toBe(200);
  await expect(response.text()).rejects.toThrow("terminated");
});

test("a restart forgets sessions, and a reset everything", async () => {
  const client = await open("v1");
  mcp.deploy({ remove: ["add_note"] });
  mcp.restart();
  await expect(client.listTools()).rejects.toMatchObject({ code: 404 });
  expect(mcp.start({ fault: "gateway-down" }).touched).toBe(0);
  mcp.reset();
  expect(mcp.requests).toEqual([]);
  expect(namesOf(await (await open("v1")).listTools())).toContain("add_note");
});

test("it serves a team's own tools behind a token, and leaves other paths to the test", async () => {
  const billing = new MockServer({ server: { tools: [{ name: "refund" }] }, credentials: { token: "secret" } });
  network.use(
    ...billing.handlers,
    http.get("https://mcp.example/other", () => HttpResponse.text("theirs")),
  );
  await expect(open("v1", {}, billing.url)).rejects.toMatchObject({ code: 401 });
  const withToken = (url, init) => {
    init.headers.set("authorization", "Bearer secret");
    return fetch(url, init);
  };
  const client = await connected("v2 pinned", { url: billing.url, fetch: withToken });
  expect(namesOf(await client.listTools())).toEqual(["refund"]);
  expect((await fetch("https://mcp.example/readyz")).status).toBe(200);
  expect(await (await fetch("https://mcp.example/other")).text()).toBe("theirs");
});

test("a client signs in with OAuth, and again when its token has expired", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const guarded = new MockServer({ credentials: "oauth" });
  network.use(...guarded.handlers);
  const known = { clientId: "firedrill", clientSecret: "not-a-secret", expectedIssuer: "https://mcp.example/auth" };
  const client = new Client({ name: "host", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(guarded.url), { authProvider: new ClientCredentialsProvider(known) }),
  );
  vi.advanceTimersByTime(3_600_000);
  expect((await client.callTool(READ)).structuredContent).toHaveProperty("subject");
  expect(guarded.requests.filter(({ url }) => url.endsWith("/auth/token"))).toHaveLength(2);
  await client.close();
});

test("the old HTTP+SSE transport is there too", async () => {
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new SSEClientTransport(new URL("/sse", mcp.url)));
  expect(namesOf(await client.listTools())).toContain("read_ticket");
  await client.close();
});

test("a name that doesn't exist is refused at once", () => {
  expect(() => mcp.start({ fault: "token-expird" })).toThrow(/token-expired/);
  expect(() => mcp.deploy({ remove: ["add_nite"] })).toThrow(/add_note/);
  expect(() => new MockServer({ url: mcp.url, credentials: "oauth" })).toThrow("only for /mcp");
  expect(() => mcp.rollback()).toThrow("no deployment to roll back");
  expect(() => new MockServer({ url: "/mcp" })).toThrow("not a URL");
});

test("a fault that touched nothing says so, unless the test has read its count", async () => {
  const mock = new MockServer();
  const warned = once(process, "warning");
  mock.start({ fault: "server-error" }).lift();
  expect((await warned)[0].message).toMatch(/"server-error" touched nothing/);
  expect(() => mock.reset()).toThrow(/"server-error" touched nothing/);
  expect(mock.start({ fault: "server-error" }).touched).toBe(0);
  mock.reset();
});
