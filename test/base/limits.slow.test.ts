// Past each limit the command refuses, within a small heap and a deadline that only ends a hang.
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.js";
import { firedrill, folderWith, ROOT } from "../support/cli.js";

const CAPS = { env: { NODE_OPTIONS: "--max-old-space-size=256" }, timeout: 90_000 };
const times = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");

test("the manual states each limit", () => {
  const page = readFileSync(join(ROOT, "docs/reference/limits.md"), "utf8");
  const units = { MiB: 2 ** 20, days: 86_400_000, s: 1000 };
  const rows = [...page.matchAll(/^- `(\w+)`: ([\d,]+) (\w*)/gm)];
  const stated = rows.map(([, name, count, unit]) => [name, count.replaceAll(",", "") * (units[unit] ?? 1)]);
  expect(Object.fromEntries(stated)).toEqual(LIMITS);
});

const bomb = (wrap) => `a0: &a0 { x: 1 }\n${times(40, (i) => `a${i + 1}: &a${i + 1} ${wrap(`[*a${i}, *a${i}]`)}`)}`;
const chain = `a0: &a0 []\n${times(2000, (i) => `a${i + 1}: &a${i + 1} [*a${i}]`)}`;
const [OURS, THEIRS] = [
  ["list", "f"],
  ["rules", "test", "f"],
];
const [DEEP, EXPANDED] = [/limit of 200|\(200\)/, /limit of 5000000 values/];

test.each(
  [
    ["aliases of aliases", OURS, bomb(String), EXPANDED],
    ["aliases of aliases, in Prometheus's files", THEIRS, bomb(String), EXPANDED],
    ["merges of merges", OURS, bomb((both) => `{ <<: ${both} }`), EXPANDED],
    ["an anchor inside itself", OURS, "server: &a { tools: [*a] }", EXPANDED],
    ["too many aliases", OURS, `a: &a 1\nb:\n${times(LIMITS.yamlAliases + 5, () => "- *a")}`, /10000 anchors/],
    ["too many lines", OURS, "- 1\n".repeat(5_000_000), /limit of 1000000 lines/],
    ["nested brackets", OURS, `a: ${"[".repeat(500_000)}`, DEEP],
    ["nested dashes", OURS, "- ".repeat(500_000), DEEP],
    ["nesting by aliases", OURS, chain, DEEP],
    ["nesting in Prometheus's files", THEIRS, `a: ${"[".repeat(500_000)}`, DEEP],
    ["nesting in JSON", ["serve", "f"], `{"name": "a", "tools": ${"[".repeat(500_000)}${"]".repeat(500_000)}}`, DEEP],
    ["too long a scenario", ["run", "f"], "duration: 100y\nexpect: [quiet]", /the limit is 7d/],
    ["too many series", ["run", "healthy"], times(LIMITS.series + 1, (i) => `m{i="${i}"} 1`), /100000 series/],
  ].map(([name, ...rest]) => [name, rest]),
)("%s", async (_, [args, text, cause]) => {
  const cwd = folderWith({ f: text, ...(args.includes("healthy") && { "firedrill.yaml": "sample: f" }) });
  expectRefusal(await firedrill(args, { cwd, ...CAPS }), cause);
});

test("too large a file, or a pipe", async () => {
  const cwd = folderWith({ f: "" });
  truncateSync(join(cwd, "f"), LIMITS.fileBytes * 16);
  expectRefusal(await firedrill(["digest", "f"], { cwd, ...CAPS }), /limit of 64 MiB/);
  const input = Buffer.alloc(LIMITS.fileBytes * 1.5, " ");
  expectRefusal(await firedrill(["digest", "-"], { input, ...CAPS }), /limit of 64 MiB/);
});

test.each([
  ["endless-pages", "pagination_loop"],
  ["flood-bytes", "bad_framing"],
])("a server with %s is %s", async (oddity, outcome) => {
  const server = [process.execPath, join(ROOT, "test/mcp/probe/servers/odd-stdio.js"), oddity];
  const { code, json } = await firedrill(["probe", "--json", "--timeout", "80s", "--", ...server], CAPS);
  expect([code, json.outcome]).toEqual([1, outcome]);
});

function expectRefusal({ code, stderr }, cause) {
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(stderr.length).toBeLessThan(2000);
  expect(code).toBe(2);
}
