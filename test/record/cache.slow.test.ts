import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../support/cli.js";

const FILES = {
  "firedrill.yaml": "rules: [rules.yml]\nserver: server.yaml\ntraffic: { rate: 1/s, latency: 40ms }\n",
  "server.yaml": "name: desk\ncatalog: catalog.json\n",
  "catalog.json": JSON.stringify({
    tools: [{ name: "search", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }],
  }),
  "rules.yml": `groups:
  - name: mcp
    rules:
      - alert: Failing
        expr: sum by (tool) (rate(mcp_requests_total{outcome="tool_error"}[5m])) > 0.05
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.tool }} {{ $value }}" }
`,
  "errors.yaml": `protocols: [2026-07-28]
agents: [{}]
faults: [{ fault: tool-error, share: 50% }]
expect: [{ page: service }]
`,
};

/** Runs the command in a team's folder, and gives all that it reports. */
function team(files = FILES) {
  const cwd = folderWith(files);
  const cache = join(cwd, "cache");
  let runs = 0;
  async function run(args = [], env = {}) {
    const page = join(cwd, `page-${runs++}.html`);
    const options = { cwd, env: { FIREDRILL_CACHE: cache, ...env } };
    const { code, stdout, stderr } = await firedrill(
      ["run", "errors.yaml", "--json", "--html", page, ...args],
      options,
    );
    expect(code, stdout + stderr).not.toBe(2);
    return { code, stdout, stderr, page: readFileSync(page, "utf8") };
  }
  const entries = () =>
    readdirSync(join(cache, "entries"))
      .filter((name) => name !== ".gitignore")
      .map((name) => join(cache, "entries", name));
  const edit = (name, from, to) => {
    const text = readFileSync(join(cwd, name), "utf8");
    expect(text).toContain(from);
    writeFileSync(join(cwd, name), text.replace(from, to));
  };
  return { cwd, cache, run, entries, edit, contents: () => entries().map((file) => readFileSync(file, "hex")) };
}

test("reports are the same without the cache, with an empty one, a full one, a damaged one and an unusable one", async () => {
  const { cwd, cache, run, entries, contents } = team();
  const fresh = await run(["--no-cache"]);
  expect(existsSync(cache)).toBe(false);
  expect(await Promise.all([run(), run(), run()])).toEqual([fresh, fresh, fresh]);

  // An entry that is written again gets a new nonce.
  const before = contents();
  expect(await run()).toEqual(fresh);
  expect(contents().join() === before.join()).toBe(true);

  const sizes = entries().map((file) => statSync(file).size);
  for (const file of entries()) truncateSync(file, statSync(file).size - 1);
  expect(await run()).toEqual(fresh);
  expect(entries().map((file) => statSync(file).size)).toEqual(sizes);

  // Root may write to a read-only folder, but nobody can make a folder in a file.
  expect(await run([], { FIREDRILL_CACHE: join(cwd, "rules.yml") })).toEqual(fresh);

  execFileSync("git", ["init", "--quiet"], { cwd });
  expect(String(execFileSync("git", ["status", "--short", "cache"], { cwd }))).toBe("");
});

test("after an edit to any input, the cache gives what a fresh run does", async () => {
  const { run, edit } = team();
  let last = await run();
  const edits = [
    ["errors.yaml", "50%", "30%"],
    ["errors.yaml", "[{}]", "[{}, {}]"],
    ["catalog.json", "search", "find"],
    ["server.yaml", "name: desk", "name: desk\nreplicas: 2"],
    ["firedrill.yaml", "1/s", "3/s"],
    ["firedrill.yaml", "40ms", "4s"],
    ["rules.yml", "for: 1m", "for: 2m"],
  ];
  for (const one of edits) {
    edit(...one);
    const [cached, fresh] = await Promise.all([run(), run(["--no-cache"])]);
    expect(cached, one.join(" ")).toEqual(fresh);
    expect(cached, one.join(" ")).not.toEqual(last);
    last = cached;
  }
  expect(await run(["--seed", "2"])).toEqual(await run(["--seed", "2", "--no-cache"]));
});

test("a fault in a user's module is recorded afresh, whatever that imports", async () => {
  const { run, edit } = team({
    ...FILES,
    "errors.yaml": FILES["errors.yaml"].replace("tool-error, share: 50%", "./fault.cjs"),
    "fault.cjs": `const { isOn } = require("./setting.cjs");
      const fail = () => ({ content: [{ type: "text", text: "no" }], isError: true });
      module.exports = { name: "mine", layer: "handler", arm: () => ({ method }) =>
        isOn && method === "tools/call" ? { result: fail } : undefined };`,
    "setting.cjs": "exports.isOn = true;",
  });
  expect((await run()).code).toBe(0);
  edit("setting.cjs", "true", "false");
  expect((await run()).code).toBe(1);
});

test("no file of the cache shows a planted secret or a token", async () => {
  const secrets = "secrets: { token: hunter2-token, arguments: hunter2-argument, errors: hunter2-error }\n";
  const { run, entries } = team({ ...FILES, "errors.yaml": FILES["errors.yaml"] + secrets });
  expect(await run()).toEqual(await run());
  expect(entries().length).toBeGreaterThan(2);
  for (const file of entries()) expect(readFileSync(file).includes("hunter2")).toBe(false);
});

/** A copy of the package, in which these libraries are copies too. */
function installed(copied) {
  const root = folderWith();
  for (const part of ["package.json", "dist"]) cpSync(join(ROOT, part), join(root, part), { recursive: true });
  const within = (name) => readdirSync(join(ROOT, "node_modules", name)).map((inner) => join(name, inner));
  for (const name of within("").flatMap((name) => (name.startsWith("@") ? within(name) : name))) {
    const [from, to] = [ROOT, root].map((folder) => join(folder, "node_modules", name));
    mkdirSync(dirname(to), { recursive: true });
    if (copied.includes(name)) cpSync(from, to, { recursive: true });
    else symlinkSync(from, to);
  }
  return root;
}

test("an entry follows our code, the SDKs, their libraries and Node, but not where or when they were installed", () => {
  const copied = ["@modelcontextprotocol/client", "@modelcontextprotocol/sdk", "@sinonjs/fake-timers"];
  const [root, elsewhere] = [copied, copied].map((names) => installed([...names, "@sinonjs/commons"]));
  const env = { FIREDRILL_CACHE: folderWith() };
  const entryIn = (cwd, first = "") => {
    const script = `import { openCache } from "./dist/src/base/cache.js"; import fs from "node:fs"; ${first};
      console.log(openCache()?.entry("the same").file)`;
    return execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd, env, encoding: "utf8" }).trim();
  };
  const seen = [entryIn(root)];
  expect(seen[0]).toContain(env.FIREDRILL_CACHE);
  expect(entryIn(elsewhere)).toBe(seen[0]);

  for (const file of [
    "dist/fakes/faults/tool-error.js",
    "dist/src/record/agents.js",
    "node_modules/@modelcontextprotocol/client/dist/index.mjs",
    "node_modules/@modelcontextprotocol/sdk/dist/esm/client/index.js",
    "node_modules/@sinonjs/commons/lib/index.js",
  ]) {
    expect(existsSync(join(root, file)), file).toBe(true);
    appendFileSync(join(root, file), "\n");
    seen.push(entryIn(root));
  }
  seen.push(
    entryIn(root, 'Object.defineProperty(process, "versions", { value: { ...process.versions, node: "99" } })'),
  );
  expect(new Set(seen).size).toBe(seen.length);

  const updatedMeanwhile = 'openCache(); fs.appendFileSync("dist/src/record/agents.js", " ")';
  expect(entryIn(root, updatedMeanwhile)).toBe("undefined");
});
