import type { SyntaxNode } from "@lezer/common";
import { remember } from "../../base/memo.js";
import { type Binary, type Expr, exprType, type Grouping, type Operator } from "./ast.js";
import { experimental, onlyInVersion3, PromqlError, type Span } from "./error.js";
import { CLASSIC_LABEL_NAME } from "./labels.js";
import type { PrometheusMajor } from "./series.js";
import { checkArguments, checkBinary, expectType } from "./syntax/check.js";
import { readNumber, readString } from "./syntax/literals.js";
import { applySuffix, type QuerySource, readLabelName, readSelector, spanText, splitSign } from "./syntax/selectors.js";
import { AGGREGATIONS, functionSignature } from "./syntax/signatures.js";
import { childNodes, syntaxTree } from "./syntax/tree.js";

/** From the loosest to the tightest. A sign binds like `*`, and only `^` groups from the right. */
const PRECEDENCE: Operator[][] = [
  ["or"],
  ["and", "unless"],
  ["==", "!=", ">", "<", ">=", "<="],
  ["+", "-"],
  ["*", "/", "%", "atan2"],
  ["^"],
];
const POWER = PRECEDENCE.length - 1;
const OPERATORS = new Map(PRECEDENCE.flatMap((ops, level) => ops.map((op) => [op as string, { op, level }] as const)));
const SUFFIX = /^(MatrixSelector|SubqueryExpr|OffsetExpr|StepInvariantExpr|AnchoredExpr|SmoothedExpr)$/;

interface Piece {
  role: "sign" | "operand" | "suffix" | "operator";
  node: SyntaxNode;
}

/** An expression, and its extent with any parentheses around it. */
interface Operand extends Span {
  expr: Expr;
}

/**
 * The grammar reads `a + b offset 5m` as `(a + b) offset 5m`, and `-1 ^ 2` as `(-1) ^ 2`. Prometheus doesn't, so each
 * run of operators is laid out in the order written, and grouped afresh.
 */
function flatten(node: SyntaxNode, source: QuerySource, pieces: Piece[]): Piece[] {
  if (node.name === "BinaryExpr") {
    flatten(node.firstChild!, source, pieces).push({ role: "operator", node });
    return flatten(node.lastChild!, source, pieces);
  }
  if (SUFFIX.test(node.name)) {
    flatten(node.firstChild!, source, pieces).push({ role: "suffix", node });
    return pieces;
  }
  if (/[-+]/.test(source.text[node.from]!)) pieces.push({ role: "sign", node });
  if (node.name === "UnaryExpr") return flatten(node.lastChild!, source, pieces);
  pieces.push({ role: "operand", node });
  return pieces;
}

function readExpr(node: SyntaxNode, source: QuerySource): Expr {
  return readOperators(flatten(node, source, []).reverse(), 0, source).expr;
}

/** Takes pieces off the end of the list, for as long as the operators bind at least as tightly as `least`. */
function readOperators(pieces: Piece[], least: number, source: QuerySource): Operand {
  let left = readOperand(pieces, source);
  for (let piece = pieces.at(-1); piece; piece = pieces.at(-1)) {
    const symbol = piece.node.firstChild!.nextSibling!;
    const operator = OPERATORS.get(spanText(symbol, source).toLowerCase());
    if (!operator) throw experimental(`the native histogram operator ${spanText(symbol, source)}`, symbol);
    if (operator.level < least) break;
    pieces.pop();
    const right = readOperators(pieces, Math.min(operator.level + 1, POWER), source);
    const expr = readBinary(operator.op, left, right, piece.node, source);
    checkBinary(expr, symbol);
    left = { expr, from: expr.from, to: expr.to };
  }
  return left;
}

function readOperand(pieces: Piece[], source: QuerySource): Operand {
  const { role, node } = pieces.pop()!;
  const { from } = node;
  if (role === "sign") {
    const { expr, to } = readOperators(pieces, POWER, source);
    expectType(expr, ["vector", "scalar"], "unary expression");
    if (source.text[from] === "+") return { expr, from, to };
    const negated: Expr =
      expr.kind === "number" ? { kind: "number", value: -expr.value, from, to } : { kind: "negation", expr, from, to };
    return { expr: negated, from, to };
  }
  let operand = { expr: readPrimary(node, source), from, to: node.to };
  while (pieces.at(-1)?.role === "suffix") {
    const suffix = pieces.pop()!.node;
    operand = { expr: applySuffix(operand.expr, operand, suffix, source), from, to: suffix.to };
  }
  return operand;
}

function readNames(node: SyntaxNode | undefined, source: QuerySource): string[] {
  return (node ? childNodes(node) : []).map((child) => {
    const name = readLabelName(child, source);
    if (source.major === 2 && !CLASSIC_LABEL_NAME.test(spanText(child, source))) {
      throw onlyInVersion3(`the label name ${spanText(child, source)}`, child);
    }
    if (name === "" || (child.name === "LabelName" && /^(inf|nan|without)$/i.test(name))) {
      throw new PromqlError(`invalid label name for grouping: "${name}"`, child);
    }
    return name;
  });
}

function readBinary(op: Operator, left: Operand, right: Operand, node: SyntaxNode, source: QuerySource): Binary {
  const clause = node.getChild("MatchingModifierClause");
  const [keyword, names, side, include] = clause ? childNodes(clause) : [];
  return {
    kind: "binary",
    op,
    left: left.expr,
    right: right.expr,
    bool: node.getChild("BoolModifier") !== null,
    matching: { keep: keyword?.name === "On", names: readNames(names, source) },
    group: side && { many: side.name === "GroupLeft" ? "left" : "right", include: readNames(include, source) },
    type: exprType(left.expr) === "scalar" && exprType(right.expr) === "scalar" ? "scalar" : "vector",
    from: left.from,
    to: right.to,
  };
}

function readArguments(node: SyntaxNode, source: QuerySource): Expr[] {
  return childNodes(node.getChild("FunctionCallBody")!).map((child) => readExpr(child, source));
}

function readAggregation(node: SyntaxNode, source: QuerySource): Expr {
  const op = spanText(node.firstChild!, source).toLowerCase();
  const parameter = AGGREGATIONS.get(op);
  if (!parameter) throw experimental(`${op}()`, node.firstChild!);
  const args = readArguments(node, source);
  checkArguments(op, args, { args: [...parameter, "vector"] }, node);
  const modifier = node.getChild("AggregateModifier");
  const [keyword, names] = modifier ? childNodes(modifier) : [];
  const grouping: Grouping = { keep: keyword?.name !== "Without", names: readNames(names, source) };
  return { kind: "aggregation", op, grouping, param: args.at(-2), expr: args.at(-1)!, from: node.from, to: node.to };
}

function readPrimary(node: SyntaxNode, source: QuerySource): Expr {
  const { from, to } = node;
  switch (node.name) {
    case "ParenExpr":
      return readExpr(node.firstChild!, source);
    case "VectorSelector":
      return readSelector(node, source);
    case "AggregateExpr":
      return readAggregation(node, source);
    case "StringLiteral":
      return { kind: "string", value: readString(spanText(node, source), node), from, to };
    case "NumberDurationLiteral":
      return { kind: "number", value: readNumber(splitSign(node, source)[0], node, source.major), from, to };
    default: {
      const name = /^\w+/.exec(spanText(node, source))![0];
      const signature = functionSignature(name, node, source.major);
      const args = readArguments(node, source);
      checkArguments(name, args, signature, node);
      return { kind: "call", name, args, type: signature.returns ?? "vector", from, to };
    }
  }
}

/** Parses and type-checks an expression. Throws a PromqlError where that version of Prometheus would refuse it. */
export function parse(text: string, major: PrometheusMajor): Expr {
  return readExpr(syntaxTree(text, major), { text, major });
}

const parsed = new Map<string, Expr>();

/** The same few texts come up again and again: in each mutant or edit of a rule set, and in each page's queries. */
export function parseOnce(text: string, major: PrometheusMajor): Expr {
  return remember(parsed, `${major} ${text}`, () => parse(text, major));
}
