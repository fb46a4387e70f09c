import { digestOf, PROJECTION } from "../mcp/catalog/digest.js";
import { loadTools } from "./catalog-input.js";
import { printJson } from "./output.js";

export default async function digest(file: string, options: { json?: boolean }): Promise<void> {
  const tools_digest = digestOf(await loadTools(file));
  if (options.json) printJson({ projection: PROJECTION, tools_digest });
  else console.log(tools_digest);
}
