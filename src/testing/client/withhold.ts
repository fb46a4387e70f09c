// Tools and arguments that a client keeps from its model on purpose. On the wire a filter looks just like a loss, so the user names them.
import { digestOf } from "../../mcp/catalog/digest.js";
import { fitsWildcard } from "../../mcp/catalog/manifest.js";
import { isObject, type Tool } from "../../mcp/catalog/tool.js";
import type { Look } from "./tap.js";
import type { Observer } from "./trial.js";

/** Its looks are of the rest of the catalog. Each name is `TOOL` or `TOOL.ARGUMENT`, and may hold `*`. */
export function withholding(observer: Observer, names: readonly string[]): Observer {
  if (names.length === 0) return observer;
  const versions = (looks: Look[]): number => new Set(looks.map(({ evidence }) => evidence.serverDigest)).size;
  return {
    async watch(trial) {
      const whole = await observer.watch(trial);
      if (!Array.isArray(whole)) return whole;
      const looks = whole.map((look) => ofTheRest(look, names));
      const isMoot = looks.every(({ served }) => served.length === 0) || (versions(whole) > 1 && versions(looks) === 1);
      return looks.map((look) => ({ ...look, isMoot }));
    },
    async glance(setup) {
      const look = await observer.glance(setup);
      return "offered" in look ? ofTheRest(look, names) : look;
    },
  };
}

function ofTheRest(look: Look, names: readonly string[]): Look {
  const rest = (tools: Tool[]): Tool[] =>
    tools
      .filter((tool) => !names.some((name) => fitsWildcard(name, tool.name)))
      .map((tool) => withoutArguments(tool, names));
  const [discovered, served] = [rest(look.discovered), rest(look.served)];
  const { protocolVersion, discoveredDigest = null, serverDigest = null } = look.evidence;
  const evidence = {
    ...look.evidence,
    discoveredDigest: discoveredDigest && digestOf(discovered, protocolVersion),
    serverDigest: serverDigest && digestOf(served, protocolVersion),
  };
  return { ...look, discovered, served, evidence };
}

function withoutArguments(tool: Tool, names: readonly string[]): Tool {
  const { properties, required } = tool.inputSchema ?? {};
  if (!isObject(properties)) return tool;
  const isKept = (key: string): boolean =>
    !names.some((name) => name.includes(".") && fitsWildcard(name, `${tool.name}.${key}`));
  const inputSchema = {
    ...tool.inputSchema,
    properties: Object.fromEntries(Object.entries(properties).filter(([key]) => isKept(key))),
    ...(Array.isArray(required) && { required: required.filter(isKept) }),
  };
  return { ...tool, inputSchema };
}
