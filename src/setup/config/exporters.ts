// `exporters` in firedrill.yaml: the team's own monitors, as commands for the live backend to run.
import { z } from "zod";
import type { Located } from "../../base/document.js";
import type { Place } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { byLabel, labelText } from "./declaration.js";

const NAMES = ["listen", "host", "port", "url", "origin", "token"] as const;
const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

export type Placeholders = Record<(typeof NAMES)[number], string>;

export interface ExporterCommand {
  name: string;
  command: string[];
  env: Record<string, string>;
  path: string;
  /** Of its series and its `up`. */
  labels: Labels;
  /** Where it runs. */
  folder: string;
  placeOf(key: string): Place;
}

export function fillPlaceholders(
  text: string,
  values: Placeholders,
  encode = (value: string): string => value,
): string {
  return text.replace(PLACEHOLDER, (_, name: keyof Placeholders) => encode(values[name]));
}

const namesIn = (...texts: string[]): string[] => [...texts.join("\n").matchAll(PLACEHOLDER)].map(([, name]) => name!);

const text = z
  .union([z.string(), z.number().transform(String)], 'expected text: put quotes around one that begins with "{{"')
  .superRefine((value, context) => {
    const unknown = namesIn(value).find((name) => !(NAMES as readonly string[]).includes(name));
    if (unknown)
      context.addIssue({ code: "custom", message: `there is no {{${unknown}}}. ${didYouMean(unknown, NAMES)}` });
  });

export const exporterSchema = z
  .strictObject({
    command: z
      .array(text, "expected a list: the program, then each of its arguments")
      .min(1)
      .describe("The program and its arguments. It runs in this file's folder, without a shell."),
    env: z.record(z.string(), text).default({}).describe("Extra environment variables."),
    path: text
      .refine((path) => path.startsWith("/"), 'must begin with "/"')
      .default("/metrics")
      .describe("The path to scrape, with any parameters."),
    labels: byLabel(labelText)
      .default({})
      .describe("The exporter's target labels. `job` and `instance` default to its name."),
  })
  .superRefine(({ command, env, path }, context) => {
    const given = namesIn(...command, ...Object.values(env));
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: ["command"], message });
    if (!given.includes("listen") && !(given.includes("host") && given.includes("port")))
      refuse("must be told where to listen, so that it stays on loopback: use {{listen}}, or {{host}} and {{port}}");
    // Otherwise it would be checking something else, perhaps production.
    if (![...given, ...namesIn(path)].some((name) => name === "url" || name === "origin"))
      refuse("must be pointed at the fake: use {{url}} or {{origin}} in `command`, `env` or `path`");
  });

export function readExporters(
  { value, placeOf }: Located<{ exporters?: Record<string, z.output<typeof exporterSchema>> | undefined }>,
  folder: () => string,
): ExporterCommand[] {
  return Object.entries(value.exporters ?? {}).map(([name, declared]) => ({
    ...declared,
    name,
    labels: { job: name, instance: name, ...declared.labels },
    folder: folder(),
    placeOf: (key) => placeOf(["exporters", name, key]),
  }));
}
