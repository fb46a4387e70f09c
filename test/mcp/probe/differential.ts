import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { corpus, has } from "../../support/needs.js";
import { mutated, mutationsOf, officialVerdicts, probeOf } from "./replies.js";

const DEFINITIONS = {
  initialize: "InitializeResult",
  "server/discover": "DiscoverResult",
  "tools/list": "ListToolsResult",
  "prompts/list": "ListPromptsResult",
  "resources/list": "ListResourcesResult",
  "resources/templates/list": "ListResourceTemplatesResult",
  "tools/call": "CallToolResult",
};

function officialSchema(protocol) {
  const schema = JSON.parse(readFileSync(corpus("mcp-schema", `${protocol}.json`), "utf8"));
  const ajv = new (schema.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false }).addSchema(schema, "mcp");
  return (method, result) =>
    ajv.validate(`mcp#/${schema.$defs ? "$defs" : "definitions"}/${DEFINITIONS[method]}`, result);
}

/** Well-formed replies that the probe fails for what they say: the lint's rules, a missing tool, a failed call. */
function failsOnItsMerits({ method, path, value }, { check, findings }) {
  if (["unknown_tool", "tool_error"].includes(check.outcome)) return true;
  if (method === "tools/call" && path.join() === "content" && value === undefined) return true;
  const blocking = findings.filter(({ blocking }) => blocking);
  const isLint = ({ kind }) => ["illegal_name", "empty_catalog", "invalid_schema"].includes(kind);
  return blocking.length > 0 && blocking.every(isLint);
}

/** The schema of 2026-07-28 has no null among the values of a capability's settings. The probe doesn't look into them. */
const isNullSetting = ({ path, value }) => path[0] === "capabilities" && value?.a === null;

/** Spoils `count` replies, each in one place, and lists those on which the probe is wrong. */
export async function disagreements(protocol, count) {
  const fitsSchema = has.corpus ? officialSchema(protocol) : () => true;
  const all = mutationsOf(protocol);
  const size = Math.min(count, all.length);
  const [chosen] = fc.sample(fc.shuffledSubarray(all, { minLength: size, maxLength: size }), { seed: 1, numRuns: 1 });
  const tally = { wrong: [], refused: 0, accepted: 0 };
  for (const mutation of chosen) {
    const { method, path, value } = mutation;
    const results = mutated(protocol, mutation);
    const official = await officialVerdicts(protocol, results, method);
    const probed = await probeOf(protocol, results);
    const isOk = probed.check.outcome === "ok";
    const blame = (what) => tally.wrong.push(`${method} ${path.join(".")} = ${JSON.stringify(value)}: ${what}`);
    tally[isOk ? "accepted" : "refused"]++;
    if (isOk !== [probed.check.ready, probed.check.contract_ok, probed.check.synthetic_ok].every(Boolean))
      blame("the statuses and the outcome differ");
    if (isOk && !official.includes(true)) blame("passed, though every client throws");
    if (!isOk && !official.includes(false) && !failsOnItsMerits(mutation, probed))
      blame(`refused: ${probed.check.detail}`);
    if (isOk && probed.findings.length === 0 && !fitsSchema(method, results[method]) && !isNullSetting(mutation))
      blame("nothing was said, though the schema forbids it");
  }
  return tally;
}
