// Which tools a calibration may call, and with what.

import { InputError } from "../../base/problem.js";
import { banOn, buildManifest, type Discovery } from "../../mcp/catalog/manifest.js";
import { changesData, type Tool } from "../../mcp/catalog/tool.js";
import { findViolation } from "../../mcp/catalog/validator.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { isObject } from "../../mcp/protocol/wire.js";
import { exampleCall, refuseUnsafe } from "../drill/tool-roles.js";
import type { CalibrationOptions } from "./options.js";

export interface CalibrationPlan {
  options: CalibrationOptions;
  discovery: Discovery;
  /** The version that a stateless server agrees to in a handshake, if it takes one. */
  olderProtocol?: string | undefined;
  /** To try in turn. The first two that succeed are used. */
  calls: SyntheticCall[];
  /** Whether the first is the user's, and so must succeed. */
  isCallGiven: boolean;
  unfitCall: SyntheticCall | undefined;
  unknownTool: string;
}

/** Made-up arguments may well fail, so a few tools are tried. */
const MOST_CALLS = 4;

export function planCalibration(options: CalibrationOptions, discovery: Discovery): CalibrationPlan {
  const { tools } = discovery;
  const manifest = options.manifest ?? buildManifest(discovery);
  const given = options.target.call ?? manifest.synthetic;
  const named = { "--call": given, "--failing-call": options.failingCall, "--raising-call": options.raisingCall };
  for (const [flag, call] of Object.entries(named))
    if (call) refuseUnsafe(call.tool, tools, manifest, "calibration", flag);

  const readOnly = tools.filter((tool) => !changesData(tool) && !banOn(tool.name, manifest.tools));
  const vouched = [given, options.failingCall, options.raisingCall].map((call) => call?.tool);
  const others = readOnly
    .filter(({ name }) => name !== given?.tool)
    // One that needs no arguments is the likeliest to succeed, and one that was named to fail the least.
    .toSorted(
      (a, b) =>
        Number(vouched.includes(a.name)) - Number(vouched.includes(b.name)) ||
        requiredOf(a).length - requiredOf(b).length,
    )
    .slice(0, MOST_CALLS)
    .map(exampleCall);
  const calls = [...(given ? [given] : []), ...others].slice(0, MOST_CALLS);
  if (calls.length === 0) {
    const next = "Name one that changes nothing with --call TOOL, and its --arguments.";
    throw new InputError({ message: "the server has no tool with readOnlyHint", next });
  }
  let unknownTool = "firedrill_no_such_tool";
  while (tools.some(({ name }) => name === unknownTool)) unknownTool += "_";
  const likeliest = readOnly.toSorted((a, b) => Number(b.name === calls[0]!.tool) - Number(a.name === calls[0]!.tool));
  const unfitCall = likeliest.slice(0, MOST_CALLS).map(unfitCallTo).find(Boolean);
  return { options, discovery, calls, isCallGiven: given !== undefined, unfitCall, unknownTool };
}

function requiredOf({ inputSchema }: Tool): unknown[] {
  return isObject(inputSchema) && Array.isArray(inputSchema.required) ? inputSchema.required : [];
}

/** Arguments that the tool's own schema refuses, if there are any. */
function unfitCallTo({ name, inputSchema }: Tool): SyntheticCall | undefined {
  const [property] = Object.keys((isObject(inputSchema) && inputSchema.properties) || {});
  const tries = [{}, ...(property === undefined ? [] : [{ [property]: [[]] }, { [property]: 0.5 }])];
  const unfit = tries.find((values) => findViolation(inputSchema ?? {}, values));
  return unfit && { tool: name, arguments: unfit };
}
