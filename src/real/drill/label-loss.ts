import {
  type Binary,
  type Call,
  type Expr,
  exprType,
  type Grouping,
  type Selector,
} from "../../prometheus/promql/ast.js";

const PICKS_SERIES = ["topk", "bottomk", "limitk", "limit_ratio"];

/** Whether an expression can give a series without this label, though what it reads has it, unless `ofSelector`. */
export function losesLabel(expr: Expr, label: string, ofSelector: (selector: Selector) => boolean): boolean {
  const leavesOut = ({ keep, names }: Grouping): boolean => keep !== names.includes(label);

  const inCall = ({ name, args }: Call): boolean => {
    const [first, second] = args;
    if (name.startsWith("label_") && second?.kind === "string" && second.value === label) return false;
    if (name.startsWith("absent")) {
      const asked = first?.kind === "range" ? first.selector : first;
      return asked?.kind !== "selector" || !asked.matchers.some((one) => one.name === label && one.op === "=");
    }
    const series = args.find((arg) => ["vector", "matrix"].includes(exprType(arg)));
    return !series || loses(series);
  };

  const inBinary = ({ op, left, right, matching, group }: Binary): boolean => {
    if (op === "or") return loses(left) || loses(right);
    if (op === "and" || op === "unless" || exprType(right) === "scalar") return loses(left);
    if (exprType(left) === "scalar") return loses(right);
    if (!group) return leavesOut(matching) || (loses(left) && loses(right));
    return loses((group.many === "left") === group.include.includes(label) ? right : left);
  };

  const loses = (part: Expr): boolean => {
    switch (part.kind) {
      case "selector":
        return ofSelector(part);
      case "range":
        return ofSelector(part.selector);
      case "subquery":
      case "negation":
        return loses(part.expr);
      case "aggregation":
        return (!PICKS_SERIES.includes(part.op) && leavesOut(part.grouping)) || loses(part.expr);
      case "call":
        return inCall(part);
      case "binary":
        return inBinary(part);
      default:
        return true;
    }
  };
  return loses(expr);
}
