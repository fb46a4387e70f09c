import type { SyntaxNode } from "@lezer/common";
import { parser } from "@prometheus-io/lezer-promql";
import { LIMITS } from "../../../base/limits.js";
import { PromqlError } from "../error.js";
import { quote } from "../labels.js";
import type { PrometheusMajor } from "../series.js";
import { AGGREGATIONS, functionSignature } from "./signatures.js";

const strictParser = parser.configure({ strict: true });

const TOKEN =
  /#[^\n\r]*|"(?:[^\\\n"]|\\.)*"|'(?:[^\\\n']|\\.)*'|`[^`]*`|[\d.][\w.]*|[a-zA-Z_:][\w:]*|[=!]=|[^ \t\r\n]/gsu;
const KEYWORD = /^(and|or|unless|atan2|by|without|on|ignoring|group_left|group_right|bool|offset|inf|nan|:.*)$/i;
const NAME = /^[a-zA-Z_:]/;

function tokensOf(text: string): RegExpExecArray[] {
  return [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith("#"));
}

/** A stand-in of the same length, where Prometheus accepts a token that the editor's grammar doesn't. */
function standIn(token: string, before: string, after: string): string {
  if (token === "holt_winters" && after === "(") return "rate".padEnd(token.length);
  if (/^\d+\.(e\d*)?$/i.test(token)) return token.replace(".", "0");
  if (/^0x(_?[\da-f])+$/i.test(token)) return token.toLowerCase().replaceAll("_", "0");
  if (NAME.test(token) && token.includes(":") && /^[(,]$/.test(before)) return token.replaceAll(":", "_");
  const startsOperand = /^([-+*/%^<>=(,]|[=!]=|and|or|unless|bool|)$/i.test(before);
  return startsOperand && /^offset$/i.test(token) ? "metric" : token;
}

/** Refuses what the grammar would report badly or slowly, and returns the text for it to parse, at the same offsets. */
function screen(tokens: RegExpExecArray[], major: PrometheusMajor): string {
  let screened = "";
  let depth = 0;
  tokens.forEach(({ 0: token, index: from }, i) => {
    const span = { from, to: from + token.length };
    const [before, after] = [tokens[i - 1]?.[0] ?? "", tokens[i + 1]?.[0] ?? ""];
    if (/^["'`]$/.test(token)) throw new PromqlError("unterminated quoted string", span);
    if (/^\s$/.test(token) || token === "\x85") throw unexpected(tokens, from);
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth > LIMITS.nesting) throw new PromqlError(`parentheses nest more than ${LIMITS.nesting} deep`, span);
    const isCall = after === "(" && before !== "@" && NAME.test(token) && !KEYWORD.test(token);
    if (isCall && !AGGREGATIONS.has(token.toLowerCase())) functionSignature(token, span, major);
    screened += " ".repeat(from - screened.length) + standIn(token, before, after);
  });
  return screened;
}

function unexpected(tokens: RegExpExecArray[], position: number): PromqlError {
  const found = tokens.find(({ 0: token, index }) => index + token.length > position);
  const { 0: token, index: from } = found ?? tokens.at(-1)!;
  const span = { from, to: from + token.length };
  if (!found) return new PromqlError("unexpected end of input", span, "Is a bracket or an operand missing?");
  const isTemplate =
    token === "$" || (token === "{" && tokens.some((t) => t[0] === "{" && Math.abs(t.index - from) === 1));
  const hint = isTemplate
    ? "This looks like a template variable. Render the template first."
    : /^\P{ASCII}/u.test(token)
      ? "Retype it: outside a string, PromQL has only plain quotes, spaces and letters."
      : token === "|"
        ? 'Write "or" between expressions. A LogQL pipeline is for Loki, and is not supported.'
        : "Look for a missing operator, comma, quote or bracket just before it.";
  return new PromqlError(`unexpected ${quote(token.slice(0, 40))}`, span, hint);
}

/** The official grammar's tree of an expression, without comments. */
export function syntaxTree(text: string, major: PrometheusMajor): SyntaxNode {
  const whole = { from: 0, to: text.length };
  if (text.length > LIMITS.expressionLength) {
    throw new PromqlError(`the expression is longer than ${LIMITS.expressionLength} characters`, whole);
  }
  const tokens = tokensOf(text);
  if (tokens.length === 0) throw new PromqlError("no expression found in input", whole);
  const operators = tokens.filter(([token]) => /^([-+*/%^<>@[]|[=!]=|and|or|unless|atan2|offset)$/i.test(token));
  if (operators.length > LIMITS.expressionOperators) {
    const hint = "Move parts of it into recording rules.";
    throw new PromqlError(`the expression has more than ${LIMITS.expressionOperators} operators`, whole, hint);
  }
  const screened = screen(tokens, major);
  try {
    const parsing = strictParser.startParse(screened);
    for (;;) {
      // Lezer gives up on a long chain of operators, to keep its trees shallow. The limit above does that here.
      const tree = Object.assign(parsing, { bigReductionCount: 0 }).advance();
      if (tree) return tree.topNode.firstChild!;
    }
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw unexpected(tokens, Number(/\d+/.exec(error.message)));
  }
}

export function childNodes(node: SyntaxNode): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) nodes.push(child);
  return nodes;
}
