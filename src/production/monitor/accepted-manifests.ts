import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import type { Manifest } from "../../mcp/catalog/manifest.js";
import { parseManifest } from "../../mcp/catalog/manifest-file.js";
import type { Clock } from "../../mcp/protocol/wire.js";

/** A manifest file as it changes. After a change, the one before stays accepted for the length of a rollout. */
export class AcceptedManifests {
  /** Why the file, as it now is, can't be used. The last good manifest stays in force meanwhile. */
  problem: string | undefined;
  current: Manifest;
  private text: string;
  private retiring: { manifest: Manifest; until: number }[] = [];

  constructor(
    private readonly file: string,
    private readonly rollout: number,
    private readonly clock: Pick<Clock, "now">,
  ) {
    const source = readSource(file);
    this.text = source.text;
    this.current = parseManifest(source);
  }

  /** The newest comes first. */
  list(): Manifest[] {
    const now = this.clock.now();
    this.retiring = this.retiring.filter(({ until }) => now < until);
    return [this.current, ...this.retiring.map(({ manifest }) => manifest)];
  }

  /** Whether a new manifest came into force. */
  reload(): boolean {
    try {
      const source = readSource(this.file);
      const manifest = source.text === this.text ? undefined : parseManifest(source);
      this.problem = undefined;
      if (!manifest) return false;
      this.retiring.unshift({ manifest: this.current, until: this.clock.now() + this.rollout });
      this.current = manifest;
      this.text = source.text;
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.problem = error.message;
      return false;
    }
  }
}
