import type { Comparison, Operator } from "../ast.js";
import { zeros } from "./scratch.js";

/** Go multiplies out a whole exponent, which rounds differently from `**`, and has its own special cases. */
function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const rough = base ** exponent;
  if (!(Math.abs(rough) > 1e-290 && Math.abs(rough) < 1e290)) return rough;
  if (Math.abs(exponent) === 0.5) return exponent > 0 ? Math.sqrt(base) : 1 / Math.sqrt(base);
  if (!Number.isInteger(exponent)) return rough;
  let product = 1;
  for (let rest = Math.abs(exponent), square = base; rest > 0; rest = Math.floor(rest / 2), square *= square) {
    if (rest % 2 === 1) product *= square;
  }
  return exponent < 0 ? 1 / product : product;
}

const [LESS, EQUAL, GREATER, UNORDERED] = [1, 2, 4, 8];

/** The orders of its two values for which each comparison holds. */
const HOLDS_FOR: Record<Comparison, number> = {
  "<": LESS,
  "<=": LESS | EQUAL,
  "==": EQUAL,
  ">=": EQUAL | GREATER,
  ">": GREATER,
  "!=": LESS | GREATER | UNORDERED,
};

function compare(orders: number, a: number, b: number): number {
  return orders & (a < b ? LESS : a === b ? EQUAL : a > b ? GREATER : UNORDERED) ? 1 : 0;
}

/** A comparison gives 1 or 0. */
export function operate(op: Operator, a: number, b: number): number {
  switch (op) {
    case "/":
      return a / b;
    case "*":
      return a * b;
    case "-":
      return a - b;
    case "+":
      return a + b;
    case "%":
      return a % b;
    case "^":
      return power(a, b);
    case "atan2":
      return Math.atan2(a, b);
    default:
      return compare(HOLDS_FOR[op as Comparison], a, b);
  }
}

export function operateOnSteps(op: Operator, left: Float64Array, right: Float64Array): Float64Array {
  const result = zeros(Float64Array, left.length);
  for (let i = 0; i < result.length; i++) result[i] = operate(op, left[i]!, right[i]!);
  return result;
}

/** The steps of `present` at which the comparison holds. */
export function whereTrue(op: Comparison, left: Float64Array, right: Float64Array, present: Uint8Array): Uint8Array {
  const orders = HOLDS_FOR[op];
  const result = zeros(Uint8Array, left.length);
  for (let i = 0; i < result.length; i++) result[i] = present[i]! & compare(orders, left[i]!, right[i]!);
  return result;
}
