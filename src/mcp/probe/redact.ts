import { escape as escapeForUrl } from "node:querystring";
import { SECRETS } from "../catalog/leaks.js";

const MASK = "[redacted]";
/** Shorter values, such as a header that says "1", would be found everywhere. */
const SHORTEST_SECRET = 4;
const MOST_SECRETS = 256;

/** The lint's shapes, and looser ones: here a false match costs little. */
const SHAPES = [
  ...SECRETS.map(([, shape]) => shape),
  /(?<=\b(?:Bearer|Basic) )(?=[\w.~+/-]{0,60}[\d_.=-])[\w.~+/=-]{8,}/g,
  /(?<=:\/\/)[^\s/@]{1,300}(?=@)/g,
  /(?<=(?:token|secret|password|passwd|api[_-]?key)(?:=["']?|["']: ?["']))[^\s"'&,;]{4,}/gi,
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
    return SHAPES.reduce((rest, shape) => rest.replace(shape, MASK), this.known(text));
  }

  /** For names and labels, which may rightly be the same as a short header, such as a tenant's. */
  label(text: string): string {
    return (this.isKnownIn(text) ? this : new Redactor()).text(text);
  }

  /** Takes out only the secrets that it was given. */
  known(text: string): string {
    let clean = text;
    for (const secret of [...this.secrets].sort((a, b) => b.length - a.length)) {
      for (const form of [secret, JSON.stringify(secret).slice(1, -1), escapeForUrl(secret)]) {
        clean = clean.replaceAll(form, MASK);
      }
    }
    return clean;
  }

  /** Short secrets are left out, since ordinary text holds them by chance. */
  isKnownIn(text: string): boolean {
    return [...this.secrets].some((secret) => secret.length >= 4 * SHORTEST_SECRET && text.includes(secret));
  }
}
