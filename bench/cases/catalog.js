import { join } from "node:path";
import { catalog, listOf, saved } from "../inputs.js";
import { ROOT, timeFiredrill, timeProcess } from "../measure.js";

const DIGEST_SCRIPT = `
const text = (v) => Array.isArray(v) ? "[" + v.map(text) + "]" : v && typeof v === "object"
  ? "{" + Object.keys(v).sort().map((k) => JSON.stringify(k) + ":" + text(v[k])) + "}" : JSON.stringify(v);
const kept = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "execution"];
const tools = JSON.parse(require("fs").readFileSync(0, "utf8")).tools
  .map((tool) => text(Object.fromEntries(Object.entries(tool).filter(([key]) => kept.includes(key)))));
console.log(require("crypto").hash("sha256", tools.sort().join()));`;

export default async function* rows() {
  const seconds = (name, args, atMost, options) => ({
    name,
    value: timeFiredrill(args, options).seconds,
    unit: "s",
    atMost,
  });
  const node = timeProcess(process.execPath, ["-e", ""], { runs: 15 });
  const observed = { protocolVersion: "2025-11-25", listChanged: true, observedAt: "2027-01-01T10:05:00Z" };
  const small = catalog("small.json", undefined, 20);
  for (const [name, args, code] of [
    ["`--help`", ["--help"], 0],
    ["`digest` of a small file", ["digest", small], 0],
    ["`audit` of a small file", ["audit", saved("evidence.json", observed)], 3],
  ]) {
    const value = timeFiredrill(args, { runs: 15, code }).seconds / node;
    yield { name: `${name}, against \`node -e ''\``, value, unit: "×", atMost: 3 };
  }
  const pages = listOf(1000, (i) => ({ cursor: i ? `p${i}` : null, nextCursor: `p${i + 1}` }));
  const walk = saved("walk.json", {
    ...observed,
    discoveryStartedAt: observed.observedAt,
    discoveryCompletedAt: observed.observedAt,
    pages,
  });
  yield seconds("`audit`, 1,000 pages", ["audit", walk], undefined, { code: 1 });
  const agent = ["audit", "--", process.execPath, join(ROOT, "test/cli/audit-agent.js"), "merges"];
  yield seconds("`audit` of an agent on the official client", agent, 30, { runs: 1, code: 1 });
  const narrowed = catalog("narrowed.json", (index) => (index === 0 ? { maxLength: 50 } : {}), 20);
  yield seconds("`diff`, 20 tools of which 1 changed", ["diff", small, narrowed], undefined, { code: 1 });
  const base = catalog("base.json");
  yield seconds("`digest`, 10,000 tools", ["digest", base], 1);
  const edits = [{ maxLength: 50 }, { states: ["open", "closed", "held"] }, { note: " Newest first." }];
  const some = catalog("some.json", (index) => (index % 10 === 0 ? edits[index % 3] : {}));
  yield seconds("`diff`, 10,000 tools of which 1,000 changed", ["diff", base, some], 2, { code: 1 });
  yield seconds("`invariants` on our own digest", ["invariants"], undefined, { runs: 1 });
  const script = saved("digest.cjs", DIGEST_SCRIPT);
  yield seconds("`invariants` on a Node script", ["invariants", "--", process.execPath, script], 20, { runs: 1 });
}
