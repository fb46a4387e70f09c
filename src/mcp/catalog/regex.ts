import { orNothing } from "../../base/attempt.js";
import { remember } from "../../base/memo.js";

const compiled = new Map<string, RegExp | undefined>();

/** JSON Schema asks for Unicode mode, but many real patterns have escapes such as `\_` that only the old mode takes. */
export function compilePattern(pattern: string): RegExp | undefined {
  return remember(
    compiled,
    pattern,
    () => orNothing(() => new RegExp(pattern, "u")) ?? orNothing(() => new RegExp(pattern)),
  );
}
