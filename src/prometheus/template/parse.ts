// The grammar of Go's text/template.
import { LIMITS } from "../../base/limits.js";
import { didYouMean } from "../../base/suggest.js";
import { type Command, type Operand, type Pipeline, pipelineText, type Statement, TemplateError } from "./ast.js";
import { type Token, tokenize, tokenValue } from "./tokens.js";

export interface ParsedTemplate {
  body: Statement[];
  defined: Map<string, Statement[]>;
  /** Every function, variable and field that it names, and `.` if it uses the dot as a whole. */
  names: Set<string>;
  strings: string[];
}

const KEYWORD_CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["nil", undefined],
]);

export function parseTemplate(
  source: string,
  functions: ReadonlyMap<string, unknown>,
  variables: string[],
): ParsedTemplate {
  return new Parser(tokenize(source), functions, ["$", ...variables]).parse();
}

/** A definition with nothing but white space replaces no other. */
export function isBlank(body: Statement[]): boolean {
  return body.every((statement) => statement.kind === "text" && statement.text.trim() === "");
}

class Parser {
  private position = 0;
  private depth = 0;
  private loops = 0;
  private readonly defined = new Map<string, Statement[]>();
  private readonly names = new Set<string>();

  constructor(
    private readonly tokens: Token[],
    private readonly functions: ReadonlyMap<string, unknown>,
    private variables: string[],
  ) {}

  parse(): ParsedTemplate {
    const body = this.statements();
    if (this.peek().kind !== "end") this.refuse(`this {{ ${this.peek(1).text} }} closes nothing`, this.peek(1));
    const strings = this.tokens.filter(({ kind }) => kind === "string").map((token) => String(tokenValue(token)));
    return { body, defined: this.defined, names: this.names, strings };
  }

  /** Up to the next `{{ else }}` or `{{ end }}`, or the end of the text. */
  private statements(): Statement[] {
    const statements: Statement[] = [];
    for (;;) {
      const { kind, text } = this.peek();
      if (kind === "end" || (kind === "open" && ["else", "end"].includes(this.peek(1).text))) return statements;
      this.position++;
      statements.push(kind === "text" ? { kind, text } : this.action());
    }
  }

  private action(): Statement {
    const kind = this.peek().text;
    if (kind === "if" || kind === "with" || kind === "range") return this.nested(() => this.branch(kind));
    if (kind === "define" || kind === "block" || kind === "template") return this.namedTemplate();
    if (kind !== "break" && kind !== "continue") return { kind: "print", pipeline: this.closed(this.pipeline()) };
    if (this.loops === 0) this.refuse(`{{ ${kind} }} is outside a range`);
    this.position++;
    return this.closed({ kind });
  }

  private branch(kind: "if" | "with" | "range"): Statement {
    const keyword = this.next();
    const outer = [...this.variables];
    const pipeline = this.closed(this.pipeline(kind === "range"));
    this.loops += Number(kind === "range");
    const body = this.statements();
    this.loops -= Number(kind === "range");
    const hasElse = this.take("{{", "else");
    const isChain = hasElse && kind !== "range" && this.peek().text === kind;
    if (hasElse && !isChain) this.closed(undefined);
    const otherwise = isChain ? [this.action()] : hasElse ? this.statements() : [];
    if (!isChain) this.end(keyword);
    this.variables = outer;
    return { kind, pipeline, body, otherwise };
  }

  private namedTemplate(): Statement {
    const keyword = this.next();
    if (keyword.text === "define" && this.depth > 0)
      this.refuse("{{ define }} cannot be inside another block", keyword);
    if (this.peek().kind !== "string") this.refuse(`{{ ${keyword.text} }} needs a name in quotes`);
    const { at } = this.peek();
    const name = String(tokenValue(this.next()));
    const hasPipeline = keyword.text === "block" || (keyword.text === "template" && this.peek().kind !== "close");
    const pipeline = this.closed(hasPipeline ? this.pipeline() : undefined);
    if (keyword.text !== "template") {
      const { variables, loops } = this;
      [this.variables, this.loops] = [["$"], 0];
      const body = this.nested(() => this.statements());
      const earlier = this.defined.get(name);
      if (!earlier || isBlank(earlier)) this.defined.set(name, body);
      else if (!isBlank(body)) this.refuse(`the template "${name}" is defined twice`, keyword, "Rename or remove one.");
      [this.variables, this.loops] = [variables, loops];
      this.end(keyword);
    }
    return keyword.text === "define" ? { kind: "text", text: "" } : { kind: "template", at, name, pipeline };
  }

  private pipeline(inRange = false): Pipeline {
    const count = inRange && this.peek(1).text === "," && this.peek(2).kind === "variable" ? 2 : 1;
    const sign = this.peek().kind === "variable" ? this.peek(2 * count - 1).text : "";
    const variables = sign === ":=" || sign === "=" ? [this.peek().text, this.peek(2).text].slice(0, count) : [];
    this.position += 2 * variables.length;
    this.variables.push(...variables);
    const commands = [this.command()];
    while (this.take("|") && !this.atEndOfPipeline()) {
      const start = this.peek();
      const command = this.command();
      if (command.operands[0]!.kind === "constant" || command.operands[0]!.typed === ".") {
        this.refuse(`${start.text} cannot take the value before the |`, start);
      }
      commands.push(command);
    }
    return { variables, declares: sign === ":=", commands };
  }

  private command(): Command {
    const { at } = this.peek();
    const operands = [this.operand()];
    while (!this.atEndOfPipeline() && this.peek().text !== "|") {
      if (this.peek().joined) this.unexpected();
      operands.push(this.operand());
    }
    return { at, operands };
  }

  private operand(): Operand {
    const operand = this.term();
    if (operand.kind === "constant" || operand.typed === ".") return operand;
    for (let first = true; this.peek().kind === "field" && this.peek().joined; first = false) {
      const { text, at } = this.next();
      if (first) operand.at = at;
      operand.typed += text;
      operand.fields.push(text.slice(1));
      this.names.add(text);
    }
    return operand;
  }

  private term(): Operand {
    const token = this.next();
    const { kind, text: typed, at } = token;
    this.names.add(typed);
    if (["string", "character", "number"].includes(kind))
      return { kind: "constant", at, typed, value: tokenValue(token) };
    if (KEYWORD_CONSTANTS.has(typed)) return { kind: "constant", at, typed, value: KEYWORD_CONSTANTS.get(typed) };
    if (kind === "field" || typed === ".")
      return { kind: "dot", at, typed, fields: typed === "." ? [] : [typed.slice(1)] };
    if (kind === "variable") {
      if (!this.variables.includes(typed))
        this.refuse(`undefined variable "${typed}"`, token, didYouMean(typed, this.variables));
      return { kind, at, typed, name: typed, fields: [] };
    }
    if (kind === "word") {
      if (!this.functions.has(typed))
        this.refuse(`function "${typed}" is not defined`, token, didYouMean(typed, this.functions.keys()));
      return { kind: "function", at, typed, name: typed, fields: [] };
    }
    if (typed !== "(") this.unexpected(token);
    const inside = this.peek().at;
    const pipeline = this.nested(() => this.pipeline());
    if (!this.take(")")) this.refuse("this ( is never closed", token);
    return { kind: "group", at: inside, typed: `(${pipelineText(pipeline)})`, pipeline, fields: [] };
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.nesting) this.refuse(`it nests deeper than the limit of ${LIMITS.nesting}`);
    const result = parse();
    this.depth--;
    return result;
  }

  private end(opener: Token): void {
    if (!this.take("{{", "end")) this.refuse(`this {{ ${opener.text} }} has no {{ end }}`, opener);
    this.closed(undefined);
  }

  private closed<T>(result: T): T {
    if (this.peek().kind !== "close") this.unexpected();
    this.position++;
    return result;
  }

  private atEndOfPipeline(): boolean {
    return this.peek().kind === "close" || this.peek().text === ")";
  }

  private take(...texts: string[]): boolean {
    const found = texts.every((text, i) => this.peek(i).text === text);
    if (found) this.position += texts.length;
    return found;
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.tokens.at(-1)!;
  }

  private next(): Token {
    this.position++;
    return this.peek(-1);
  }

  private unexpected(token = this.peek()): never {
    return this.refuse(token.kind === "close" ? "a value is missing before }}" : `unexpected ${token.text}`, token);
  }

  private refuse(message: string, { at, text } = this.peek(), hint?: string): never {
    throw new TemplateError(message, at, at + text.length, hint);
  }
}
