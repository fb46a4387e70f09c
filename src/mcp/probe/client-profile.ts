import { type Dialect, schemaDialect } from "../catalog/dialect.js";
import type { Discovery } from "../catalog/manifest.js";
import type { Tool } from "../catalog/tool.js";
import { DATA_KEYWORDS, headerParams } from "../protocol/headers.js";
import { isModern } from "../protocol/versions.js";
import { isObject } from "../protocol/wire.js";
import type { ProbeFinding } from "./finding.js";

/** What one host in production cannot take, although MCP allows it. */
export interface ClientProfile {
  name: string;
  /** What the host puts before each tool's name. */
  prefix?: string | undefined;
  maxNameLength?: number | undefined;
  /** The characters that a name may hold besides ASCII letters and digits. */
  namePunctuation?: string | undefined;
  /** False if `true` or `false` as a property's schema breaks it. */
  booleanSchemas?: boolean | undefined;
  dialects?: Dialect[] | undefined;
}

/** The tools that a declared client could not use, or that every client over HTTP must drop. */
export function incompatibilities(
  { tools, protocol }: Discovery,
  isHttp: boolean,
  profiles: readonly ClientProfile[],
): ProbeFinding[] {
  const findings: ProbeFinding[] = [];
  for (const tool of tools) {
    const add = (who: string, why: string): void => {
      const message = `${who} cannot use the tool ${JSON.stringify(tool.name)}: ${why}`;
      findings.push({ kind: "client_incompatible", blocking: true, name: tool.name, message });
    };
    if (isHttp && isModern(protocol) && !headerParams(tool.inputSchema)) {
      add("a client over HTTP", "an x-mcp-header annotation is invalid");
    }
    for (const profile of profiles) {
      const why = objectionTo(tool, profile);
      if (why) add(`the client ${profile.name}`, why);
    }
  }
  return findings;
}

function objectionTo(tool: Tool, profile: ClientProfile): string | undefined {
  const { prefix = "", maxNameLength = Infinity, namePunctuation, booleanSchemas = true, dialects } = profile;
  const schemas = [tool.inputSchema, tool.outputSchema].filter(isObject);
  if ((prefix + tool.name).length > maxNameLength) {
    return `its name${prefix && `, after "${prefix}",`} is longer than ${maxNameLength} characters`;
  }
  const refused = [...tool.name.replace(/[a-z\d]/gi, "")].find((sign) => namePunctuation?.includes(sign) === false);
  if (refused) return `its name holds ${JSON.stringify(refused)}`;
  if (!booleanSchemas && schemas.some(hasBooleanProperty)) return "a property's schema is true or false";
  const dialect = schemas.map(schemaDialect).find((used) => used && dialects?.includes(used) === false);
  return dialect && `a schema is in the dialect ${dialect}`;
}

function hasBooleanProperty(schema: unknown): boolean {
  if (Array.isArray(schema)) return schema.some(hasBooleanProperty);
  if (!isObject(schema)) return false;
  return Object.entries(schema).some(([keyword, value]) => {
    if (keyword !== "properties" || !isObject(value))
      return !DATA_KEYWORDS.includes(keyword) && hasBooleanProperty(value);
    return Object.values(value).some((property) => typeof property === "boolean" || hasBooleanProperty(property));
  });
}
