import { compileRegex } from "../../prometheus/promql/regex.js";
export function globRegex(glob: string): ReturnType<typeof compileRegex> {
  const parts = glob.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return compileRegex(parts.join(".*"));
}
