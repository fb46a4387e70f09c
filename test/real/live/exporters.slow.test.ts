import { describe, expect, it } from "vitest";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { onPath } from "./sandbox.js";

function run(exporter, args = [], env = {}) {
  const cwd = folderWith({ "firedrill.yaml": `exporters:\n  mine:\n    ${exporter.join("\n    ")}\n` });
  return firedrill(["run", "healthy", ...args], { cwd, env });
}

describe("a team's exporter", () => {
  it.each([
    ['command: [mine, "{{url}}"]', /firedrill.yaml:3:.*told where to listen/],
    ['command: [mine, "{{port}}", "{{url}}"]', /stays on loopback/],
    ['command: [mine, "{{listen}}"]', /must be pointed at the fake/],
    ['command: [mine, "{{listen}}", "{{ulr}}"]', /there is no \{\{ulr\}\}.*url/],
    ['command: [mine, {{listen}}, "{{url}}"]', /firedrill.yaml:3:/],
    ["command: mine --listen {{listen}} {{url}}", /expected a list/],
  ])("is refused as %s", async (line, message) => {
    const { code, stderr } = await run([line]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  const serving = (reply) => [
    `command: ["${process.execPath}", -e, "require('http').createServer((_, r) => ${reply}).listen({{port}}, '{{host}}')"]`,
    "path: /?of={{url}}",
  ];
  it.skipIf(!has.tools).each([
    [['command: [no-such-program, "{{listen}}", "{{url}}"]'], /firedrill.yaml:3:.*"mine" ended .*ENOENT/],
    [serving("r.writeHead(400).end('no such module')"), /firedrill.yaml:4:.*HTTP 400: no such module/],
    [serving("r.end('<html>')"), /gave no metrics page/],
  ])("that doesn't work stops a live run at once: %j", async (exporter, message) => {
    const { code, stderr } = await run(exporter, ["--backend", "live"], onPath(3));
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it("leaves the virtual backend unable to say whether its rules fire", async () => {
    const { code, json } = await firedrill(["run", "scenarios/server-stops.yaml", "--json"], {
      cwd: `${ROOT}/examples/blackbox`,
    });
    expect([code, json.notes.join()]).toEqual([3, expect.stringContaining("only by --backend live")]);
  });
});

describe("the live backend's programs", () => {
  it("are named when they are missing", async () => {
    const folder = folderWith({ "loader.mjs": NO_TESTCONTAINERS });
    const env = { PATH: folder, NODE_OPTIONS: `--no-warnings --experimental-loader=${folder}/loader.mjs` };
    const { code, stderr } = await firedrill(["run", "--backend", "live"], { env });
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/no prometheus, promtool and alertmanager.*not installed/),
    ]);
  });

  it.skipIf(!has.tools)("must be of the version that was asked for", async () => {
    const { code, stderr } = await firedrill(["run", "healthy", "--backend", "live", "--prometheus", "3"], {
      env: onPath(2),
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining("--prometheus 2")]);
  });
});

const NO_TESTCONTAINERS = `export const resolve = (name, context, next) => next(name === "testcontainers" ? "./absent.js" : name, context);`;
