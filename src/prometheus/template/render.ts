// An alerting rule's labels and annotations are Go templates.
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { Execution, ExecutionError } from "./execute.js";
import { FUNCTIONS_BY_MAJOR } from "./functions.js";
import { type ParsedTemplate, parseTemplate } from "./parse.js";
import { GoMap, type TemplateHost } from "./values.js";

interface TemplateContext extends TemplateHost {
  alert: string;
  /** Of the sample that the expression returned. */
  labels: Labels;
  value: number;
  externalLabels: Labels;
}

export interface Template {
  /** A failure is written into the text, as Prometheus writes it. */
  render(context: TemplateContext): string;
  /** Whether one series can get different text at different times. */
  varies: boolean;
  /** Whether it calls a function whose answer comes from the running Prometheus. */
  asksPrometheus: boolean;
  /** Whether one of those functions tells the time or an address. */
  asksSetting: boolean;
  /** If it calls `query`, its string constants: what it asks is among them, or is made from them. */
  queries: string[];
}

const SHORTHANDS = {
  $labels: "Labels",
  $externalLabels: "ExternalLabels",
  $externalURL: "ExternalURL",
  $value: "Value",
} as const;
const DATA_TYPE =
  "struct { Labels map[string]string; ExternalLabels map[string]string; ExternalURL string; Value interface {} }";
const VARYING = ["$value", ".Value", ".", "$", "query", "now"];

/** Prometheus declares the shorthands before the user's text, which moves the columns in its messages. */
const PRELUDE = Object.entries(SHORTHANDS)
  .map(([variable, field]) => `{{${variable} := .${field}}}`)
  .join("");

/** Throws a TemplateError for what Prometheus would refuse to load. */
export function compileTemplate(text: string, major: PrometheusMajor): Template {
  if (!text.includes("{{"))
    return { render: () => text, varies: false, asksPrometheus: false, asksSetting: false, queries: [] };
  const parsed = parseTemplate(text, FUNCTIONS_BY_MAJOR[major], Object.keys(SHORTHANDS));
  const asksSetting = ["now", "externalURL", "pathPrefix"].some((name) => parsed.names.has(name));
  return {
    render: (context) => render(text, parsed, context),
    varies: VARYING.some((name) => parsed.names.has(name)),
    asksPrometheus: asksSetting || parsed.names.has("query"),
    asksSetting,
    queries: parsed.names.has("query") ? parsed.strings : [],
  };
}

function render(text: string, { body, defined }: ParsedTemplate, context: TemplateContext): string {
  const fields = {
    Labels: new GoMap(context.labels, ""),
    ExternalLabels: new GoMap(context.externalLabels, ""),
    ExternalURL: context.externalUrl,
    Value: context.value,
  };
  const data = { type: DATA_TYPE, fields };
  const variables = Object.entries(SHORTHANDS).map(([name, field]) => ({ name, value: fields[field] }));
  const execution = new Execution({ host: context, functions: FUNCTIONS_BY_MAJOR[context.major], defined }, [
    { name: "$", value: data },
    ...variables,
  ]);
  try {
    execution.run(body, data);
    return execution.output;
  } catch (error) {
    if (!(error instanceof ExecutionError)) throw error;
    const name = `__alert_${context.alert}`;
    const lines = (PRELUDE + text.slice(0, error.spot.at)).split("\n");
    const place = `${name}:${lines.length}:${Buffer.byteLength(lines.at(-1)!)}`;
    const cause = `executing "${error.inside ?? name}" at <${error.spot.typed}>: ${error.message}`;
    return `<error expanding template: error executing template ${name}: template: ${place}: ${cause}>`;
  }
}
