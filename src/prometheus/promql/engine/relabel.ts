import { memo } from "../../../base/memo.js";
import type { Call, StringLiteral } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError } from "../error.js";
import { CLASSIC_LABEL_NAME, labelValue, withLabels } from "../labels.js";
import { compileRegex, type Regex } from "../regex.js";
import type { Labels, PrometheusMajor } from "../series.js";
import { type EvalContext, failEveryStep } from "./context.js";
import { distinct } from "./labelsets.js";

export function isLabelName(name: string, major: PrometheusMajor): boolean {
  return major === 2 ? CLASSIC_LABEL_NAME.test(name) : name !== "" && !name.includes("\ufffd");
}

/** The destination label's new value, or undefined to leave the series alone. */
type Rewrite = (labels: Labels) => string | undefined;

function rewriteOf(call: Call, major: PrometheusMajor): Rewrite | PromqlError {
  const [destination, text, ...rest] = call.args.slice(1) as [StringLiteral, StringLiteral, ...StringLiteral[]];
  const isJoin = call.name === "label_join";
  const invalid = [destination, ...(isJoin ? rest : [])].find(({ value }) => !isLabelName(value, major));
  if (invalid) {
    const role = invalid === destination ? "destination" : "source";
    return new PromqlError(`invalid ${role} label name in ${call.name}(): ${invalid.value}`, invalid);
  }
  if (isJoin) return (labels) => rest.map(({ value }) => labelValue(labels, value)).join(text.value);
  const [source, pattern] = rest as [StringLiteral, StringLiteral];
  let regex: Regex;
  try {
    regex = compileRegex(pattern.value, { dotAll: major === 3 });
  } catch (error) {
    const message = `invalid regular expression in label_replace(): ${pattern.value}`;
    return new PromqlError(message, pattern, (error as Error).message);
  }
  const expand = memo((value: string) => regex.expand(value, text.value));
  return (labels) => expand(labelValue(labels, source.value));
}

/** `label_replace` and `label_join`. */
export function evaluateLabelFunction(call: Call, context: EvalContext): Column[] {
  const rewrite = rewriteOf(call, context.major);
  if (rewrite instanceof PromqlError) return failEveryStep(context, rewrite);
  const destination = (call.args[1] as StringLiteral).value;
  const columns = context.vector(call.args[0]!).map((column) => {
    const value = rewrite(column.labels);
    return value === undefined ? column : { ...column, labels: withLabels(column.labels, { [destination]: value }) };
  });
  return distinct(columns, call, context, "series");
}
