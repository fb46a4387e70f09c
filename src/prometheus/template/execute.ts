import { LIMITS } from "../../base/limits.js";
import { type Command, commandText, type Operand, type Pipeline, type Statement } from "./ast.js";
import { show } from "./printf.js";
import {
  ANY_TYPE,
  CallError,
  type GoFunction,
  GoMap,
  goType,
  isGoObject,
  isTrue,
  methodOf,
  type TemplateHost,
  type Value,
} from "./values.js";

type Spot = Pick<Operand, "at" | "typed">;
type Jump = "break" | "continue" | undefined;
type Variable = { name: string; value: Value };

/** Worded as Go words it, because Prometheus puts the message in the label or annotation. */
export class ExecutionError extends Error {
  constructor(
    message: string,
    readonly spot: Spot,
    /** The defined template that was running, if any. */
    readonly inside?: string,
  ) {
    super(message);
  }
}

/** What a template can call, and how it prints a value. */
export interface Environment {
  host: TemplateHost;
  functions: ReadonlyMap<string, GoFunction>;
  defined: Pick<ReadonlyMap<string, Statement[]>, "get">;
  print?(value: Value): string;
}

/** One rendering of a template. */
export class Execution {
  output = "";
  /** The node evaluated last, which Go blames for an error. */
  private spot: Spot = { at: 0, typed: "" };
  private readonly calls: string[] = [];
  private rounds = 0;

  constructor(
    private readonly environment: Environment,
    private variables: Variable[],
  ) {}

  run(statements: Statement[], dot: Value): Jump {
    if (++this.rounds > LIMITS.templateRounds || this.output.length > LIMITS.messageBytes)
      this.fail("the template is too large");
    for (const statement of statements) {
      const jump = this.statement(statement, dot);
      if (jump) return jump;
    }
    return undefined;
  }

  private statement(statement: Statement, dot: Value): Jump {
    switch (statement.kind) {
      case "text":
        this.output += statement.text;
        return undefined;
      case "print": {
        const value = this.pipeline(statement.pipeline, dot);
        if (statement.pipeline.variables.length === 0)
          this.output += this.environment.print?.(value) ?? show(value ?? "<no value>");
        return undefined;
      }
      case "template":
        this.callTemplate(statement, dot);
        return undefined;
      case "break":
      case "continue":
        return statement.kind;
      default: {
        const outer = this.variables.length;
        const jump = this.branch(statement, dot);
        this.variables.length = outer;
        return jump;
      }
    }
  }

  private branch({ kind, pipeline, body, otherwise }: Statement & { kind: "if" | "with" | "range" }, dot: Value): Jump {
    const value = this.pipeline(pipeline, dot);
    if (kind !== "range")
      return isTrue(value) ? this.run(body, kind === "with" ? value : dot) : this.run(otherwise, dot);
    const entries = this.entriesOf(value);
    const outer = this.variables.length;
    for (const entry of entries) {
      for (const [i, name] of pipeline.variables.entries())
        this.variable(name).value = entry.at(i - pipeline.variables.length);
      const jump = this.run(body, entry[1]);
      this.variables.length = outer;
      if (jump === "break") break;
    }
    return entries.length === 0 ? this.run(otherwise, dot) : undefined;
  }

  private entriesOf(value: Value): [Value, Value][] {
    if (value instanceof GoMap) return value.sorted();
    const count = typeof value === "bigint" ? Math.min(Number(value), LIMITS.templateRounds) : undefined;
    const list = count === undefined ? (value ?? []) : Array.from({ length: count }, (_, i) => BigInt(i));
    return Array.isArray(list)
      ? list.map((item, i) => [BigInt(i), item])
      : this.fail(`range can't iterate over ${show(value)}`);
  }

  private callTemplate({ name, pipeline, at }: Statement & { kind: "template" }, dot: Value): void {
    this.spot = {
      at,
      typed: `{{template "${name}"${pipeline ? ` ${pipeline.commands.map(commandText).join(" | ")}` : ""}}}`,
    };
    const body = this.environment.defined.get(name) ?? this.fail(`template "${name}" not defined`);
    if (this.calls.length >= LIMITS.nesting) this.fail(`exceeded maximum template depth (${LIMITS.nesting})`);
    const value = pipeline && this.pipeline(pipeline, dot);
    const { variables } = this;
    this.variables = [{ name: "$", value }];
    this.calls.push(name);
    this.run(body, value);
    this.calls.pop();
    this.variables = variables;
  }

  private pipeline({ commands, variables, declares }: Pipeline, dot: Value): Value {
    const [value] = commands.reduce<Value[]>((piped, command) => [this.command(command, dot, piped)], []);
    for (const name of variables) {
      if (declares) this.variables.push({ name, value });
      else this.variable(name).value = value;
    }
    return value;
  }

  /** `piped` holds the value from before the `|`, if there is one. */
  private command(command: Command, dot: Value, piped: Value[]): Value {
    const [first, ...operands] = command.operands as [Operand, ...Operand[]];
    this.spot = first;
    if (first.typed === "nil") this.fail("nil is not a command");
    if (first.kind !== "function" || first.fields.length > 0) return this.operand(first, dot, operands, piped);
    const spot = { at: command.at, typed: commandText(command) };
    return this.call(first.name, this.environment.functions.get(first.name)!, spot, dot, operands, piped);
  }

  /** Arguments go to the last field, which must then be a method. */
  private operand(operand: Operand, dot: Value, operands: Operand[] = [], piped: Value[] = []): Value {
    this.spot = operand;
    const hasArguments = operands.length + piped.length > 0;
    if (hasArguments && (operand.kind === "constant" || operand.fields.length === 0)) {
      this.fail(`can't give argument to non-function ${operand.typed}`);
    }
    if (operand.kind === "constant") return operand.value;
    let value = dot;
    if (operand.kind === "variable") value = this.variable(operand.name).value;
    if (operand.kind === "group") value = this.pipeline(operand.pipeline, dot);
    if (operand.kind === "function")
      value = this.command({ at: operand.at, operands: [{ ...operand, fields: [] }] }, dot, []);
    for (const [i, name] of operand.fields.entries()) {
      const isLast = i === operand.fields.length - 1;
      const method = methodOf(value, name);
      if (method) value = this.call(name, method, operand, dot, isLast ? operands : [], isLast ? piped : []);
      else value = this.field(value, name, isLast && hasArguments);
    }
    return value;
  }

  private field(owner: Value, name: string, hasArguments: boolean): Value {
    if (owner === undefined) return undefined;
    if (owner instanceof GoMap)
      return hasArguments ? this.fail(`${name} is not a method but has arguments`) : owner.get(name);
    if (!isGoObject(owner) || !Object.hasOwn(owner.fields ?? {}, name))
      this.fail(`can't evaluate field ${name} in type ${goType(owner)}`);
    return hasArguments ? this.fail(`${name} has arguments but cannot be invoked as function`) : owner.fields![name];
  }

  private call(
    name: string,
    { takes, variadic, run }: GoFunction,
    spot: Spot,
    dot: Value,
    operands: Operand[],
    piped: Value[],
  ): Value {
    const count = operands.length + piped.length;
    if (variadic ? count < takes.length : count !== takes.length) {
      this.fail(`wrong number of args for ${name}: want ${variadic ? "at least " : ""}${takes.length} got ${count}`);
    }
    const values: Value[] = [];
    for (let i = 0; i < count; i++) {
      const operand = operands[i];
      const value = operand ? this.operand(operand, dot) : piped[0];
      values.push(this.checked(value, takes[i] ?? ANY_TYPE, operand));
      if ((name === "and" || name === "or") && isTrue(value) === (name === "or")) break;
    }
    try {
      return Reflect.apply(run, this.environment.host, values);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      this.spot = spot;
      return this.fail(`error calling ${name}: ${error.message}`);
    }
  }

  private checked(value: Value, type: string, operand?: Operand): Value {
    if (type === ANY_TYPE || goType(value) === type || goType(value) === `*${type}`) return value;
    if (type === "[]string" && goType(value) === "template.Strings") return value;
    if (value === undefined) this.fail(`invalid value; expected ${type}`);
    if (operand?.kind !== "constant") this.fail(`wrong type for value; expected ${type}; got ${goType(value)}`);
    const isWhole = typeof value === "bigint" || Number.isInteger(value);
    if ((type === "time.Duration" || type === "int") && isWhole) return BigInt(value as number);
    return this.fail(
      type === "string"
        ? `expected string; found ${operand.typed}`
        : `can't handle ${operand.typed} for arg of type ${type}`,
    );
  }

  private variable(name: string): Variable {
    return this.variables.findLast((variable) => variable.name === name) ?? this.fail(`undefined variable: ${name}`);
  }

  private fail(message: string): never {
    throw new ExecutionError(message, this.spot, this.calls.at(-1));
  }
}
