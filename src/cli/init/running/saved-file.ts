// The files in which `init` saves what it read from a running stack.
import { lstatSync } from "node:fs";
import { dump, FAILSAFE_SCHEMA, types } from "js-yaml";
import type { Source } from "../../../base/read.js";
import type { Redactor } from "../../../mcp/probe/redact.js";
import { masked } from "../../../prometheus/routing/message/secrets.js";

/** Opens each saved file. `fix` recognises it, and shows its edits to such a file without making them. */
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

/** For a label's value, which rules and routes may match on. It takes out only what is surely a credential. */
export function maskWith(redactor: Redactor): Mask {
  return inLiterals((text) => masked(redactor.text(text), []).replace(/<secret>|\[redacted\]/g, "removed"));
}

const MAY_BE_SECRET = [
  // Any parameter of a link. A webhook's is often `code` or `t`.
  /(?<=[?&][\w.-]{1,60}=)(?:[^\s&"'<>|)%\\]|%[\dA-F]{2})+/g,
  // As in a header or a setting, unless a plain word follows.
  /(?<=(?:key|token|secret|pass(?:w(?:or)?d)?|pwd|auth|authorization)["']? ?[:=] ?["']?)(?![a-z]+(?![\w+/=-]))[\w+/=.~-]{6,}/gi,
  // A long run of letters and digits, as in a hook's path.
  /(?<![a-z\d])(?=[a-z]*\d)[a-z\d]{20,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi,
];

/** For messages and annotations, where a false match costs nothing that is tested. */
export function messageMask(mask: Mask): Mask {
  const hide = inLiterals((text) => MAY_BE_SECRET.reduce((rest, shape) => rest.replace(shape, "removed"), text));
  return (text) => hide(mask(text));
}

/** It leaves a template's actions whole, but for their strings. */
function inLiterals(hide: Mask): Mask {
  const inString = (quoted: string): string => quoted[0] + hide(quoted.slice(1, -1)) + quoted[0];
  return (text) =>
    text
      .split(/(\{\{.*?\}\})/s)
      .map((part, i) => (i % 2 === 0 ? hide(part) : part.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`/g, inString)))
      .join("");
}
