import { escapeRegex } from "../../base/escape-regex.js";
import { compileRegex } from "../../prometheus/promql/regex.js";
export function globRegex(glob: string): ReturnType<typeof compileRegex> {
  return compileRegex(glob.split("*").map(escapeRegex).join(".*"));
}
