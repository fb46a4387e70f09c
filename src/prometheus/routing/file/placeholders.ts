// Alertmanager expands no variable, but many teams have a deployment step that does.
import type { Place } from "../../../base/problem.js";
import type { StackProblem } from "../../stack-problem.js";

const STAND_IN =
  /^(?:vault:|op:\/\/|ref\+\w+:|ENC\[|(?:change|replace)[ _-]?(?:me|this|with)|your[ _-]|placeholder|redacted|todo$|x{3,}$|\*{3,}$)/i;

/** `${VAR}`, `$VAR`, `<secret>`, `{{ var }}`, `__VAR__`, `YOUR_URL`, `vault:path#key`. */
const IN_INVALID_VALUE = [/\$[{(A-Za-z_]|<[^<>]+>|\{\{|[%#]\{|__\w+__|([%@#])[\w.-]+\1/, /^[A-Z][A-Z\d_-]+$/, STAND_IN];

/** A real key may be all capitals, a password may have a `$`, and a URL has `%` in pairs. */
const IN_ANY_VALUE = [
  /[$%#]\{.+\}|\$\(\w+\)|(?:^|[/=:])\$[A-Z][A-Z\d_]+\b|^\$[a-z_]+$|<[\w .-]+>|\{\{|__[A-Z][A-Z\d_]*__/,
  /^[A-Z]+(?:_[A-Z\d]+)+$|^([%@#])[\w.-]+\1$|[/=](?:YOUR[_/-]|(?:CHANGE|REPLACE)[_-]?(?:ME|THIS|WITH))/,
  /\/(?:[TB]?[Xx]{3,}|\.{3}|your(?:[_-][\w-]+)?)(?:\/|$)|(?:key|token|url|secret|password|webhook)[_ -](?:goes[_ -])?here$/,
  STAND_IN,
];

/** For a value that is not valid as it stands. */
export function isPlaceholder(value: string): boolean {
  return IN_INVALID_VALUE.some((pattern) => pattern.test(value));
}

/** For a value that Alertmanager would take as it stands. */
export function holdsPlaceholder(value: string): boolean {
  return IN_ANY_VALUE.some((pattern) => pattern.test(value));
}

export function placeholderProblem(key: string, place: Place, consequence: string): StackProblem {
  return {
    link: "receiver",
    isCertain: false,
    problem: {
      ...place,
      message: `${key} holds a placeholder, which Alertmanager doesn't fill in: as it stands, ${consequence}`,
      next: "If a deployment step fills it in, say so in firedrill.yaml: alertmanager: { file: FILE, placeholders: filled }",
    },
  };
}
