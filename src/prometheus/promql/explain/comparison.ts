import { formatDuration } from "../../../base/duration.js";
import { type Binary, type Comparison, descendants, type Expr, exprType } from "../ast.js";
import type { MatchedPair } from "../engine/binary.js";
import { formatSeries } from "../labels.js";
import { findSelectors } from "../reads.js";
import type { Labels } from "../series.js";
import { MIRRORED } from "../thresholds.js";
import { because, type Explanation, type QueryContext, showNumber } from "./explanation.js";
import { notANumber } from "./nan.js";
import { lostSeries, vanished } from "./selector.js";
import { bornCounter, counterSelectors, stoppedClock, topBucket } from "./traps.js";

/** A comparison turned so that the changing value is on the left. */
interface Test {
  expr: Binary;
  value: Expr;
  op: Comparison;
}

/** The step at which a series came closest to its threshold. */
interface Approach {
  labels: Labels;
  step: number;
  value: number;
  threshold: number;
  shortfall: number;
  moved: boolean;
}

function closestApproach({ labels, left, right, present }: MatchedPair): Approach | undefined {
  let best: Approach | undefined;
  let [nearest, moved] = [Infinity, false];
  present.forEach((isPresent, step) => {
    const [value, threshold] = [left[step]!, right[step]!];
    if (!isPresent || Number.isNaN(value) || Number.isNaN(threshold)) return;
    moved ||= best !== undefined && value !== best.value;
    const distance = value === threshold ? 0 : Math.abs(value - threshold);
    if (best && distance >= nearest) return;
    nearest = distance;
    const shortfall = distance / Math.max(Math.abs(value), Math.abs(threshold)) || Math.sign(distance);
    best = { labels, step, value, threshold, shortfall, moved };
  });
  return best && { ...best, moved };
}

function ofSeries(labels: Labels): string {
  return Object.keys(labels).length > 0 ? ` of ${formatSeries(labels)}` : "";
}

function frozen(
  { expr, value: part, op }: Test,
  { labels, value, threshold }: Approach,
  context: QueryContext,
): Explanation {
  const needed = `${op} ${showNumber(threshold, value)}`;
  const [subject, shown] = [`the value${ofSeries(labels)}`, showNumber(value, threshold)];
  if (context.grid.count === 1) return because("threshold", expr, `${subject} is ${shown}, which is not ${needed}`);
  const message = `${subject} stayed at ${shown} throughout, and never became ${needed}`;
  if (counterSelectors(part).length > 0) return because("threshold", expr, message);
  const clock = stoppedClock(context);
  const hint = clock
    ? `${clock} stood still too, so its writer has stopped and the value is frozen. Alert on time() - ${clock}.`
    : "Either nothing changed it, or its writer has stopped and the last value is frozen. If so, alert on its age.";
  return because("frozen", expr, message, hint);
}

function fellShort({ expr, value: part, op }: Test, approach: Approach, context: QueryContext): Explanation {
  const { grid } = context;
  const { labels, step, value, threshold } = approach;
  const verb = op.startsWith(">") ? "peaked at" : op.startsWith("<") ? "fell no lower than" : "came no closer than";
  const message =
    `the value${ofSeries(labels)} ${verb} ${showNumber(value, threshold)} ` +
    `against ${op} ${showNumber(threshold, value)}, ${context.when(grid.start + step * grid.step)}`;
  if (step < grid.count - 1) return because("threshold", expr, message);
  const range = Math.max(0, ...descendants(part).map((each) => ("range" in each ? each.range : 0)));
  const dilution = `Its ${formatDuration(range)} range was still mostly filled with the time before. Add a shorter one.`;
  return because(
    "threshold",
    expr,
    message,
    range > 2 * grid.count * grid.step ? dilution : "It was still on its way.",
  );
}

function firstLoss(value: Expr, context: QueryContext): Explanation | undefined {
  for (const { selector } of findSelectors(value)) {
    const [lost] = lostSeries(selector, context);
    if (lost) return vanished(lost, selector, context);
  }
  return undefined;
}

/** Why a comparison that had values to compare held for none of them. */
export function whyFalse(expr: Binary, op: Comparison, pairs: MatchedPair[], context: QueryContext): Explanation {
  const isMirrored = exprType(expr.left) === "scalar";
  const test: Test = isMirrored ? { expr, value: expr.right, op: MIRRORED[op] } : { expr, value: expr.left, op };
  const approaches = pairs
    .flatMap((pair) => closestApproach(isMirrored ? { ...pair, left: pair.right, right: pair.left } : pair) ?? [])
    .sort((a, b) => a.shortfall - b.shortfall || Number(b.moved) - Number(a.moved));
  const [closest] = approaches;
  const trap = bornCounter(expr, context) ?? notANumber(expr, !closest, context);
  if (trap || !closest) return trap ?? because("not_a_number", expr, "the value is NaN, which fails the comparison");
  // A series that moved has more to say than one that idled nearer to the threshold.
  const telling = approaches.find(({ moved }) => moved) ?? closest;
  const isSilent = !telling.moved || pairs.every(({ present }) => !present.at(-1));
  const certain =
    topBucket(test.value, test.op, closest.threshold, context) ??
    (isSilent ? firstLoss(test.value, context) : undefined);
  if (certain) return certain;
  const explanation = (telling.moved ? fellShort : frozen)(test, telling, context);
  return {
    ...explanation,
    shortfall: telling.shortfall,
    ...(test.value.kind === "selector" && { selector: test.value }),
  };
}
