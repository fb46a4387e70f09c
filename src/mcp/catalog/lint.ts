import { formatDuration } from "../../base/duration.js";
import { resultShapes } from "../protocol/result-shapes.js";
import { describeShapeProblem } from "../protocol/shape.js";
import { isModern } from "../protocol/versions.js";
import type { CatalogFinding, CatalogFindingKind } from "./finding.js";
import { leaksIn } from "./leaks.js";
import { findSchemaProblems, unboundedIn } from "./lint-schema.js";
import { type Discovery, LIST_NAMES, LISTS, type LintPolicy } from "./manifest.js";
import { isObject, type Tool } from "./tool.js";

const LEGAL_NAME = /^[\w.-]{1,128}$/;

/** What is wrong with a catalog in itself, whatever was approved. */
export function lint(discovery: Discovery, policy: LintPolicy = {}): CatalogFinding[] {
  const findings = discovery.tools.flatMap((tool) => lintTool(tool, discovery.protocol, policy));
  for (const list of LIST_NAMES) {
    const { noun, key, fields } = LISTS[list];
    const seen = new Map<string, number>();
    for (const item of discovery[list] ?? []) {
      const name = String(item[key]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      if (seen.get(name) === 2) {
        findings.push({ kind: "duplicate_name", blocking: true, name, message: `${noun} "${name}" is listed twice` });
      }
      // An internal address is just what a resource's own URI may be.
      const prose = fields.filter((field) => field !== key).map((field) => item[field]);
      findings.push(...leaksIn(prose, `${noun} "${name}"`, policy).map((finding) => ({ ...finding, name })));
    }
  }
  findings.push(...leaksIn(discovery.instructions, "the instructions", policy));
  if (discovery.capabilities.tools && discovery.tools.length === 0) {
    const message = "the server declares the tools capability, but lists no tool";
    findings.push({ kind: "empty_catalog", blocking: true, message });
  }
  const { deploymentWindow } = policy;
  if (deploymentWindow !== undefined && (discovery.ttlMs ?? 0) > deploymentWindow) {
    const [ttl, window] = [discovery.ttlMs!, deploymentWindow].map(formatDuration);
    const message = `clients may cache the tools for ${ttl}, which is longer than the deployment window of ${window}`;
    findings.push({ kind: "ttl_too_long", blocking: true, message });
  }
  return findings;
}

function lintTool(tool: Tool, protocol: string, policy: LintPolicy): CatalogFinding[] {
  const { name } = tool;
  const findings: CatalogFinding[] = [];
  const report = (kind: CatalogFindingKind, problem: string, blocking = true): void => {
    findings.push({ kind, blocking, name, message: `tool "${name}": ${problem}` });
  };
  if (!LEGAL_NAME.test(name)) report("illegal_name", "a name is 1 to 128 letters, digits, _, - or .");
  for (const field of ["inputSchema", "outputSchema"] as const) {
    const schema = tool[field];
    const isInput = field === "inputSchema";
    if (schema === undefined && !isInput) continue;
    if (!isObject(schema)) {
      report("invalid_schema", `${field} is ${schema === undefined ? "missing" : "not an object"}`);
      continue;
    }
    if (schema.type !== "object" && (isInput || !isModern(protocol))) {
      report("invalid_schema", `${field} must have "type": "object" at its root`);
    }
    // Clients compile an output schema, but only pass an input schema on to the model.
    for (const { kind, message, isFatal } of findSchemaProblems(schema))
      report(kind, `${field} ${message}`, isFatal || !isInput);
    if (isInput) for (const message of unboundedIn(schema, policy)) report("unbounded", `${field}${message}`);
  }
  const misfit = resultShapes(protocol).tools(tool);
  if (!misfit) return findings;
  const kind = /^\.(in|out)putSchema/.test(misfit.path) ? "invalid_schema" : "invalid_tool";
  if (!findings.some((known) => known.kind === kind && known.blocking)) report(kind, describeShapeProblem(misfit));
  return findings;
}
