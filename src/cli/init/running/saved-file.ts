// The files in which `init` saves what it read from a running stack.
import { lstatSync } from "node:fs";
import { dump, FAILSAFE_SCHEMA, types } from "js-yaml";
import type { Source } from "../../../base/read.js";
import type { Redactor } from "../../../mcp/probe/redact.js";
import { masked } from "../../../prometheus/routing/message/secrets.js";

/** `fix` knows the first words, and shows its edits to such a file without making them. */
export const SAVED_MARK = "# Do not edit: `mcp-firedrill init` saved this";

export function freeName(stem: string, extension: string, attempt = 1): string {
  const name = `firedrill.${stem}${attempt > 1 ? `-${attempt}` : ""}.${extension}`;
  return lstatSync(name, { throwIfNoEntry: false }) ? freeName(stem, extension, attempt + 1) : name;
}

/** Every scalar is written as the text that was read, which Go takes for a number or a flag where one belongs. */
export function savedYaml(stem: string, about: string[], value: object): Source {
  const [first, ...rest] = about;
  const heading = [`${SAVED_MARK} ${first}`, ...rest.map((line) => `# ${line}`)];
  const schema = FAILSAFE_SCHEMA.extend({ implicit: [types.null, types.merge] });
  const text = dump(value, { schema, lineWidth: -1, noRefs: true, skipInvalid: true, noCompatMode: true });
  return { file: freeName(stem, "yml"), text: `${heading.join("\n")}\n${text}` };
}

export type Mask = (text: string) => string;

/** It leaves a template's actions whole, but for their strings. */
export function maskWith(redactor: Redactor): Mask {
  const hide: Mask = (text) => masked(redactor.text(text), []).replace(/<secret>|\[redacted\]/g, "removed");
  return (text) =>
    text
      .split(/(\{\{.*?\}\})/s)
      .map((part, i) => (i % 2 === 0 ? hide(part) : part.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`/g, hide)))
      .join("");
}
