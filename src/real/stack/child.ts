import { realSpawn } from "../../mcp/protocol/real/spawn.js";

const KEPT_LOG = 16_384;

/** A process that runs beside us. It is killed with all that it started, at the latest when we exit. */
export class Child {
  /** The end of what it has printed. */
  log = "";
  /** Says how it ended, such as "exit code 1". */
  readonly ended: Promise<string>;
  onOutput: (() => void) | undefined;
  #close!: () => void;

  constructor([command, ...args]: readonly string[], options: { env?: NodeJS.ProcessEnv; cwd?: string }) {
    const keep = (chunk: string | Uint8Array): void => {
      this.log = this.log.slice(-KEPT_LOG) + Buffer.from(chunk).toString();
      this.onOutput?.();
    };
    this.ended = new Promise((exit) => {
      this.#close = realSpawn(command!, args, options)({ stdout: keep, stderr: keep, exit }).close;
    });
  }

  async stop(): Promise<void> {
    this.#close();
    await this.ended;
  }
}
