// A drill's guards hold for faults that the user wrote.
import { describe, test } from "vitest";
import { engineFault } from "../../../fakes/custom/fault.js";
import { drilling, firing } from "./mock-stack.js";
import { call, proxied, staging, until } from "./support.js";

const GO = ["--yes", "--json", "--linger=0s"];
const scenarioOf = (fault, expects = "{ page: service }") =>
  `faults:\n  - { at: 0s, fault: ${fault} }\nexpect: [${expects}]`;
const moduleOf = (decide, more = "leaksNothing: true,") => ({
  "f.mjs": `export default { name: "mine", layer: "edge", ${more} arm: () => ${decide} };`,
});
const GONE = "() => ({ answer: { status: 410 } })";

async function started(fault, files, flags = [], expects = undefined) {
  const drill = await drilling([...GO, ...flags], { scenario: scenarioOf(fault, expects), files });
  const url = `${(await drill.says(/The proxy is at (\S+)\.\n/))[1]}/mcp`;
  await drill.says(/a fault is on/);
  return { ...drill, url };
}

describe.concurrent("the command", () => {
  test.for([
    ["answer, layer: edge, status: 410", {}],
    ["./f.mjs", moduleOf(GONE)],
  ])("plays %s", async ([fault, files], { expect }) => {
    const { url, stack, says, done } = await started(`${fault}, for: 8s`, files, [], "{ page: service, within: 8s }");
    expect((await call(url)).status).toBe(410);
    stack.alerts.push(firing("ProbeFailing"));
    await says(/no fault is on/);
    stack.alerts.length = 0;
    const { expectations } = (await done).json.scenarios[0];
    expect(JSON.stringify(expectations)).toContain("ProbeFailing");
    expect(expectations.map(({ cause }) => cause)).not.toContain("untouched");
  });

  test.for([
    ["patch, layer: handler, remove: [/result/nothing]", {}],
    ["./f.mjs", moduleOf("() => {}")],
  ])("%s touches nothing, and doesn't pass", async ([fault, files], { expect }) => {
    const { code, stdout } = await (await started(`${fault}, for: 2s`, files, [], "{ page: service, within: 2s }"))
      .done;
    expect(code).not.toBe(0);
    expect(stdout).toContain("touched nothing");
  });

  test.for([
    ["./f.mjs", moduleOf(GONE, "")],
    ['answer, layer: edge, status: 307, headers: { location: "http://mcp.invalid/" }', {}],
  ])("%s is kept from real clients", async ([fault, files], { expect }) => {
    const { url, child, done } = await started(fault, files);
    expect((await call(url, "read_ticket", { redirect: "manual" })).status).toBe(200);
    child.kill("SIGINT");
    expect((await done).stderr).toContain("so without --client it meets only probes and the drill");
  });

  test("the time limit ends a hold without end", async ({ expect }) => {
    const files = moduleOf(`({ caller }) => caller.client === "held" && { delay: Infinity }`);
    const { url, child } = await started("./f.mjs", files, ["--time-limit", "3s"]);
    expect((await call(url, "read_ticket", { headers: { "user-agent": "held" } })).status).toBe(200);
    child.kill("SIGINT");
  });

  test("a module that throws costs no request, and aborts the drill without quoting what it saw", async ({
    expect,
  }) => {
    const files = moduleOf(`({ caller }) => { if (caller.client === "odd") throw new Error("private"); }`);
    const { url, done } = await started("./f.mjs", files);
    expect((await call(url, "read_ticket", { headers: { "user-agent": "odd" } })).status).toBe(200);
    const { code, stdout, stderr } = await done;
    expect(code).toBe(3);
    expect(stderr).toMatch(/scenario\.yaml:2:\d+: the fault "mine" threw\n.*f\.mjs:1/);
    expect(stdout + stderr).not.toContain("private");
  });

  test("a missing module is bad input", async ({ expect }) => {
    const { done, server } = await drilling(GO, { scenario: scenarioOf("./gone.js") });
    expect(await done).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/scenario\.yaml:2:\d+: there is no module/),
    });
    expect(server.calls).toEqual([]);
  });
});

describe.concurrent("the proxy", () => {
  const own = (arm) => engineFault({ name: "mine", layer: "edge", leaksNothing: true, arm }, { file: "-" });
  const asWrite = ({ request }, more) => {
    Object.assign(request.message.params, { name: "add_note", arguments: { ticketId: "T-1", text: "x" } });
    return { request: { ...request, headers: { ...request.headers, "mcp-name": "add_note" }, ...more } };
  };

  test.for([
    ["turn a read into a write", "read_ticket", asWrite],
    ["do so under another verb", "read_ticket", (exchange) => asWrite(exchange, { verb: "GET" })],
    ["alter a write", "add_note", asWrite],
    ["hold a write", "add_note", () => ({ delay: Infinity })],
    ["lose a write's result", "add_note", () => ({ reply: () => ({ cut: "reset" }) })],
    [
      "pass a write off as a read",
      "add_note",
      (exchange) => Object.assign(exchange, { tool: "read_ticket" }) && { answer: { status: 200 } },
    ],
  ])("lets no fault %s", async ([, tool, decide], { expect }) => {
    const server = await staging();
    const proxy = await proxied(server.url);
    const injection = proxy.inject(own(() => decide));
    expect((await (await call(proxy.url, tool)).json()).result.isError).toBeFalsy();
    expect([server.calls, injection.touched, proxy.errors]).toEqual([[tool], 0, []]);
  });

  test("refuses a write without holding it", async ({ expect }) => {
    const server = await staging();
    const proxy = await proxied(server.url);
    proxy.inject(own(() => () => ({ delay: Infinity, answer: { status: 504 } })));
    expect([(await call(proxy.url, "add_note")).status, server.calls]).toEqual([504, []]);
  });

  test("leaves out a header that a fault has made undefined", async ({ expect }) => {
    const proxy = await proxied((await staging()).url);
    const without = ({ request }) => ({
      request: { ...request, headers: { ...request.headers, "user-agent": undefined } },
    });
    proxy.inject(own(() => without));
    expect([(await call(proxy.url)).status, proxy.errors]).toEqual([200, []]);
  });

  test("sends no notification of a fault's but a change signal, and none once it has lifted", async ({ expect }) => {
    const proxy = await proxied((await staging()).url);
    const heard = [];
    proxy.chaos.signals.listen({ deliver: ({ method }) => heard.push(method), close() {} });
    let emit = (_) => {};
    const injection = proxy.inject(
      own((context) => {
        ({ emit } = context);
        return () => {};
      }),
    );
    const changed = "notifications/tools/list_changed";
    for (const method of ["notifications/message", changed]) emit({ jsonrpc: "2.0", method });
    injection.lift();
    emit({ jsonrpc: "2.0", method: changed });
    await until(() => heard.length > 0);
    expect(heard).toEqual([changed]);
  });
});
