import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, timeFiredrill, timeProcess } from "../measure.js";

function saved(name, content) {
  writeFileSync(join(scratch, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(scratch, name);
}

/** No two tools have the same schema, so nothing can be answered from a cache. */
function tool(index, { maxLength = 200, states = ["open", "closed"], note = "" } = {}) {
  return {
    name: `search_${index}`,
    description: `Search collection ${index} for the records that match a query.${note}`,
    annotations: { readOnlyHint: true },
    inputSchema: {
      type: "object",
      properties: {
        [`query${index}`]: { type: "string", maxLength, description: "What to look for" },
        limit: { type: "integer", minimum: 1, maximum: 100 },
        state: { type: "string", enum: states },
        filter: {
          type: "object",
          properties: { owner: { type: "string" }, labels: { type: "array", items: { type: "string" } } },
        },
      },
      required: [`query${index}`],
    },
    outputSchema: { type: "object", properties: { total: { type: "integer" } }, required: ["total"] },
  };
}

const catalog = (name, editOf = () => ({}), length = 10_000) =>
  saved(name, { tools: Array.from({ length }, (_, index) => tool(index, editOf(index))) });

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
  const evidence = saved("evidence.json", {
    protocolVersion: "2025-11-25",
    listChanged: true,
    observedAt: "2027-01-01T10:05:00Z",
  });
  for (const [command, file, code] of [
    ["digest", catalog("small.json", undefined, 20), 0],
    ["audit", evidence, 3],
  ]) {
    const value = timeFiredrill([command, file], { runs: 15, code }).seconds / node;
    yield { name: `\`${command}\` of a small file, against \`node -e ''\``, value, unit: "×", atMost: 3 };
  }
  const base = catalog("base.json");
  yield seconds("`digest`, 10,000 tools", ["digest", base], 1);
  const edits = [{ maxLength: 50 }, { states: ["open", "closed", "held"] }, { note: " Newest first." }];
  const some = catalog("some.json", (index) => (index % 10 === 0 ? edits[index % 3] : {}));
  yield seconds("`diff`, 10,000 tools of which 1,000 changed", ["diff", base, some], 2, { code: 1 });
  const script = saved("digest.cjs", DIGEST_SCRIPT);
  yield seconds("`invariants` on a Node script", ["invariants", "--", process.execPath, script], 20, { runs: 1 });
}
