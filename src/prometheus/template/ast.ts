/** `at` is the offset that Go names when the node fails. */
export type Operand = { at: number; typed: string } & (
  | { kind: "constant"; value: string | number | bigint | boolean | undefined }
  | { kind: "function"; name: string; fields: string[] }
  | { kind: "variable"; name: string; fields: string[] }
  | { kind: "dot"; fields: string[] }
  | { kind: "group"; pipeline: Pipeline; fields: string[] }
);

/** A function or a method with its arguments, or one value. */
export interface Command {
  at: number;
  operands: Operand[];
}

export interface Pipeline {
  variables: string[];
  /** True for `:=`, false for `=`. */
  declares: boolean;
  commands: Command[];
}

export type Statement =
  | { kind: "text"; text: string }
  | { kind: "print"; pipeline: Pipeline }
  | { kind: "if" | "with" | "range"; pipeline: Pipeline; body: Statement[]; otherwise: Statement[] }
  | { kind: "template"; at: number; name: string; pipeline?: Pipeline }
  | { kind: "break" | "continue" };

export class TemplateError extends Error {
  constructor(
    message: string,
    readonly from: number,
    readonly to = from + 1,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const commandText = ({ operands }: Command): string => operands.map(({ typed }) => typed).join(" ");

export function pipelineText({ variables, declares, commands }: Pipeline): string {
  const head = variables.length > 0 ? `${variables.join(", ")} ${declares ? ":=" : "="} ` : "";
  return head + commands.map(commandText).join(" | ");
}
