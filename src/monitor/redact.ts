const MASK = "[redacted]";
/** Shorter values, such as a header that says "1", would be found everywhere. */
const SHORTEST_SECRET = 4;
const MOST_SECRETS = 256;

/** In each, the first group is kept. */
const SHAPES = [
  /(\b(?:bearer|basic) +)(?=[\w.~+/-]*[\d_.=-])[\w.~+/=-]{8,}/gi,
  /()\beyJ[\w-]{5,}\.[\w-]+\.[\w-]*/g,
  /()\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z])[-_][\w-]{12,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(:\/\/)[^\s/@]+(?=@)/g,
  /((?:token|secret|password|passwd|api[_-]?key)["']? ?[=:] ?["']?)[^\s"'&,;]{4,}/gi,
];

/** Takes the secrets that it was given, and whatever looks like a credential, out of text. */
export class Redactor {
  private readonly secrets = new Set<string>();

  add(secret: string | undefined): void {
    if (!secret || secret.length < SHORTEST_SECRET) return;
    // The most recently used stay, so that tokens can rotate for months.
    this.secrets.delete(secret);
    this.secrets.add(secret);
    if (this.secrets.size > MOST_SECRETS) this.secrets.delete(this.secrets.values().next().value!);
  }

  text(text: string): string {
    let clean = text;
    for (const secret of [...this.secrets].sort((a, b) => b.length - a.length)) {
      for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURI(secret), encodeURIComponent(secret)]) {
        clean = clean.replaceAll(form, MASK);
      }
    }
    return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), clean);
  }

  /** A copy of a JSON value, with each string in it redacted. */
  value<T>(value: T): T {
    return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "string" ? this.text(part) : part)));
  }
}
