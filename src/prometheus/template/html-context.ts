// Go's html/template follows a template through the markup before it runs it, and refuses one that it can't follow.
import { LIMITS } from "../../base/limits.js";
import type { Statement } from "./ast.js";
import type { Environment } from "./execute.js";

/** `element` is one whose content is not markup, such as `style`, from its opening tag on. */
interface Context {
  state: "text" | "tag" | "value" | '"' | "'" | "comment" | "content";
  element: string;
}

const TEXT: Context = { state: "text", element: "" };
const INSIDE = { text: "text", tag: "a tag", value: "a tag", '"': "quotes", "'": "quotes", comment: "a comment" };

export class MarkupError extends Error {}

/** Throws a MarkupError. Unlike a run, it takes every branch. */
export function checkMarkup(body: Statement[], defined: Environment["defined"]): void {
  const ends = new Map<string, Context>();
  let depth = 0;
  const call = (name: string, context: Context): Context => {
    const key = JSON.stringify([name, context]);
    if (!ends.has(key) && depth < LIMITS.nesting) {
      const called = defined.get(name);
      if (!called) throw new MarkupError(`template "${name}" not defined`);
      // A template that calls itself is taken to end where it began.
      ends.set(key, context);
      depth++;
      ends.set(key, follow(called, context));
      depth--;
    }
    return ends.get(key) ?? context;
  };
  const follow = (statements: Statement[], start: Context): Context =>
    statements.reduce((context, statement): Context => {
      if (statement.kind === "text") return afterText(statement.text, context);
      if (statement.kind === "template") return call(statement.name, context);
      if (!("body" in statement))
        return context.state === "value" ? { state: "tag", element: context.element } : context;
      const [one, other] = [follow(statement.body, context), follow(statement.otherwise, context)];
      if (describe(one) === describe(other)) return one;
      throw new MarkupError(
        `one way through {{ ${statement.kind} }} ends in ${describe(one)}, and another in ${describe(other)}`,
      );
    }, start);
  const end = follow(body, TEXT);
  if (end.state !== "text") throw new MarkupError(`its HTML ends inside ${describe(end)}`);
}

function describe({ state, element }: Context): string {
  return state === "content" ? `<${element}>` : INSIDE[state];
}

function afterText(text: string, start: Context): Context {
  let { state, element } = start;
  let rest = text;
  const skipPast = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(rest);
    rest = match ? rest.slice(match.index + match[0].length) : "";
    return match?.[0];
  };
  while (rest) {
    if (state === "text") {
      const opener = skipPast(/<!--|<\/?[a-z](?:[-:]?[a-z\d])*/i);
      if (opener) state = opener === "<!--" ? "comment" : "tag";
      element = /^<(script|style|textarea|title)$/i.exec(opener ?? "")?.[1]?.toLowerCase() ?? "";
    } else if (state === "tag") {
      const mark = skipPast(/[>="'<]/);
      if (mark === ">") state = element ? "content" : "text";
      else if (mark === "=") state = "value";
      else if (mark) throw new MarkupError(`its HTML has ${mark} in the name of an attribute`);
    } else if (state === "value") {
      const value = skipPast(/["']|[^\s>]+|(?=>)/);
      if (value !== undefined) state = value === '"' || value === "'" ? value : "tag";
    } else if (state === "content") {
      if (skipPast(new RegExp(`</${element}(?=[\\s/>])`, "i"))) [state, element] = ["tag", ""];
    } else if (skipPast(state === "comment" ? /-->/ : new RegExp(state))) {
      state = state === "comment" ? "text" : "tag";
    }
  }
  return { state, element };
}
