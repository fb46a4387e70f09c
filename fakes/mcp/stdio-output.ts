import { NOTHING_TO_CANCEL, readMessages, stdioLine } from "../../src/mcp/protocol/framing.js";
import type { Answer, Cancel, Chunk, ProcessEvents, Reply } from "../../src/mcp/protocol/wire.js";

/** A reply, and what a faulty process does around it, in this order. */
export interface ProcessReply extends Reply {
  process?: {
    stderr?: string;
    stdout?: string;
    /** The reply waits for the next flush. */
    buffered?: boolean;
    exit?: string;
  };
}

/** What a stdio server writes. */
export class StdioOutput {
  readonly #unflushed: Chunk[] = [];

  constructor(private readonly process: ProcessEvents) {}

  /** Returns what stops a body that is still coming. */
  answer(answer: Answer): Cancel | undefined {
    const { stderr, stdout, buffered, exit } = (answer as ProcessReply).process ?? {};
    if (stderr) this.process.stderr(stderr);
    if (stdout) this.print(stdout);
    const stop = writeToStdout(answer, {
      stdout: (chunk) => (buffered ? this.#unflushed.push(chunk) : this.print(chunk)),
      exit: this.process.exit,
    });
    if (exit) this.process.exit(exit);
    return stop;
  }

  print(chunk: Chunk): void {
    this.flush();
    this.process.stdout(chunk);
  }

  flush(): void {
    for (const chunk of this.#unflushed.splice(0)) this.process.stdout(chunk);
  }
}

/** Returns what stops a body that is still coming. */
export function writeToStdout(answer: Answer, process: Pick<ProcessEvents, "stdout" | "exit">): Cancel | undefined {
  if ("cut" in answer) return void process.exit(answer.cut);
  if (answer.message) return void process.stdout(stdioLine(answer.message));
  return readMessages(answer, {
    message: (message) => process.stdout(stdioLine(message)),
    end: NOTHING_TO_CANCEL,
    fail: NOTHING_TO_CANCEL,
  });
}
