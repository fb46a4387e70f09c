import { MINUTE } from "../../base/duration.js";
import { children, descendants, type Expr, type Selector } from "./ast.js";
import { CALENDAR_FUNCTIONS } from "./syntax/signatures.js";

/** How far back an instant selector looks for a sample: Prometheus's default lookback delta. */
export const LOOKBACK = 5 * MINUTE;

export interface Read {
  selector: Selector;
  /** How long before the evaluation its oldest sample may lie. A fixed `@` time is not taken into account. */
  reach: number;
}

function reads(expr: Expr, back: number): Read[] {
  if (expr.kind === "selector") return [{ selector: expr, reach: Math.max(0, back + expr.offset + LOOKBACK) }];
  if (expr.kind === "range") return reads(expr.selector, back + expr.range - LOOKBACK);
  const further = expr.kind === "subquery" ? expr.range + expr.offset : 0;
  return children(expr).flatMap((child) => reads(child, back + further));
}

export function findSelectors(expr: Expr): Read[] {
  return reads(expr, 0);
}

/** Whether the selector accepts this name. With none, any will do. */
export function mayRead({ matchers }: Selector, metric: string | undefined): boolean {
  return metric === undefined || matchers.every((matcher) => matcher.name !== "__name__" || matcher.test(metric));
}

/** Whether the result may depend on the time of day or the date: `hour()`, or `time() % 86400`. */
export function readsCalendar(expr: Expr): boolean {
  const isClock = (part: Expr): boolean => part.kind === "call" && (part.name === "time" || part.name === "timestamp");
  return descendants(expr).some(
    (part) =>
      (part.kind === "call" && CALENDAR_FUNCTIONS.includes(part.name)) ||
      (part.kind === "binary" && part.op === "%" && descendants(part.left).some(isClock)),
  );
}
