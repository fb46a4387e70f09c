// Everything in a catalog is shown to models, and often to their vendors' logs.
import type { CatalogFinding } from "./finding.js";
import type { LintPolicy } from "./manifest.js";

export const SECRETS: [string, RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+[\w+/]{20}[\w+/=\s]*/g],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["a Slack token", /\bxox[abeprs]-\d[\w-]{10,}|hooks\.slack\.com\/services\/T\w{6,20}\/B\w{6,20}\/\w{20,}/g],
  ["a Google API key", /\bAIza[\w-]{35}/g],
  ["an API key", /\b(?:sk-(?=[\w-]{0,60}\d)[\w-]{20,}|[sr]k_live_\w{16,}|npm_[A-Za-z0-9]{36})/g],
  ["a JSON Web Token", /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g],
  ["a bearer token", /(?<=\bBearer )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,}/g],
  ["a password in a URL", /(?<=:\/\/[^\s/:@]{0,64}:)(?!(?:pass(?:word)?|pwd|secret)@)[^\s/@<>{}$]{3,200}(?=@)/g],
  [
    "a credential",
    /(?<=(?:api[_-]?key|secret(?:_access_key)?|password|(?:access|auth|api)[_-]token)["']? ?[:=] ?["']?)(?=[\w+/-]{0,60}\d)(?=[\w+/-]{0,60}[a-z])[\w+/-]{12,}/gi,
  ],
];

/** One test that nearly all text fails. */
const SUSPECT =
  /:\/\/|-----|A[KS]IA|gh[pousr]_|_pat_|glpat|xox|slack|AIza|sk-|k_live|npm_|eyJ|Bearer|key|secret|password|token/i;
const PLACEHOLDER = /x{6}|\*{3}|your[_-]|redacted|placeholder/i;
/** The key that Amazon's own documentation prints. */
const SPECIMEN = /EXAMPLE/;

const URL_HOST = /:\/\/(?:[^\s/@]{0,300}@)?(\[[\da-f:]+\]|[\w.-]*\w)/gi;
const INTERNAL_HOST =
  /^(?:localhost|(?:10|127)(?:\.\d+){3}|(?:192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+){2}|\[(?:::1\]|f[cd]|fe80).*)$|\.(?:local|localdomain|lan|svc|home\.arpa)$|(?:^|\.)(?:internal|intranet|corp)(?:\.|$)/;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return SUSPECT.test(value) ? [value] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The secrets and internal URLs in any text within a value. A finding never repeats the secret. */
export function leaksIn(value: unknown, where: string, { allowedHosts = [] }: LintPolicy): CatalogFinding[] {
  const text = stringsIn(value).join("\n");
  if (!text) return [];
  const isReal = (match: string): boolean => !PLACEHOLDER.test(match) && !SPECIMEN.test(match);
  const secrets = SECRETS.filter(([, pattern]) => text.match(pattern)?.some(isReal));
  const hosts = new Set([...text.matchAll(URL_HOST)].map(([, host]) => host!.toLowerCase()));
  return [
    ...secrets.map(
      ([what]): CatalogFinding => ({ kind: "secret", blocking: true, message: `${where}: there is ${what} in it` }),
    ),
    ...[...hosts]
      .filter((host) => INTERNAL_HOST.test(host) && !allowedHosts.includes(host))
      .map(
        (host): CatalogFinding => ({
          kind: "internal_url",
          blocking: false,
          message: `${where}: ${host} is an internal host`,
        }),
      ),
  ];
}
