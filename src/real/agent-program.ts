// An agent in any language. It gets its server in MCP_URL, and answers each line on its stdin with its tools.
import { StringDecoder } from "node:string_decoder";
import { formatDuration, SECOND } from "../base/duration.js";
import { jsonOrNothing } from "../base/json.js";
import { InputError } from "../base/problem.js";
import { isObject, isToolList, type Tool } from "../mcp/catalog/tool.js";
import { splitLines } from "../mcp/protocol/framing.js";
import { realSpawn } from "../mcp/protocol/real/spawn.js";
import type { Pipe } from "../mcp/protocol/wire.js";

/** The first answer includes the time to load and to connect. */
const DEADLINES = { first: 20 * SECOND, later: 5 * SECOND };
const STDERR_KEPT = 2000;
const QUOTED = 200;

const ANSWER_EACH_LINE =
  'It must run until its stdin closes, and answer each line there with one line of {"tools": […]}.';
const FLUSH = "It must answer each line on its stdin at once. Flush stdout after each answer.";
const ONLY_ANSWERS = 'Print one line of {"tools": […]} for each line on stdin, and send everything else to stderr.';

export class AgentProgram {
  readonly #pipe: Pipe;
  readonly #exited: Promise<void>;
  #stderr = "";
  #deadline = DEADLINES.first;
  #awaited: ((tools: Tool[] | undefined) => void) | undefined;
  #failure: { what: string; next: string } | undefined;

  constructor(
    private readonly command: string[],
    url: string,
    signal: AbortSignal,
  ) {
    const decoder = new StringDecoder();
    const abort = (): void => this.fail("was stopped");
    let exited: () => void;
    this.#exited = new Promise((resolve) => {
      exited = resolve;
    });
    const read = splitLines({
      line: (text) => this.#take(text),
      fail: (detail) => this.fail(`printed what can't be read: ${detail}`, ONLY_ANSWERS),
    });
    this.#pipe = realSpawn(command[0]!, command.slice(1), { env: { ...process.env, MCP_URL: url } })({
      stdout: (chunk) => this.#failure ?? read(chunk),
      stderr: (chunk) => {
        this.#stderr = (this.#stderr + decoder.write(chunk as Buffer)).slice(-STDERR_KEPT);
      },
      exit: (description) => {
        const cause = /^it could not start: (.*)/.exec(description)?.[1];
        if (cause) this.fail(`could not start (${cause})`, "Check the program's name, and that it can be executed.");
        else this.fail(`ended with ${description}`, ANSWER_EACH_LINE);
        signal.removeEventListener("abort", abort);
        exited();
      },
    });
    signal.addEventListener("abort", abort);
  }

  /** What it now offers its model. It rejects once the program has failed in any way. */
  async tools(): Promise<Tool[]> {
    const timer = setTimeout(
      () => this.fail(`gave no answer within ${formatDuration(this.#deadline)}`),
      this.#deadline,
    );
    const tools = await new Promise<Tool[] | undefined>((resolve) => {
      if (this.#failure) return resolve(undefined);
      this.#awaited = resolve;
      this.#pipe.write("tools\n");
    });
    clearTimeout(timer);
    this.#deadline = DEADLINES.later;
    if (tools && !this.#failure) return tools;
    // What it says as it ends may be the cause.
    await this.stop();
    const { what, next } = this.#failure!;
    const stderr = this.#stderr.trim().replace(/^/gm, "    ");
    const said = stderr.trim() ? `Its stderr ends:\n${stderr}` : "Its stderr is empty.";
    throw new InputError({ message: `${this.command[0]} ${what}`, next: `${next}\n  ${said}` });
  }

  fail(what: string, next = FLUSH): void {
    this.#failure ??= { what, next };
    this.#awaited?.(undefined);
  }

  /** Ends it, and all that it started. */
  stop(): Promise<void> {
    this.#pipe.close();
    return this.#exited;
  }

  #take(line: string): void {
    if (this.#failure) return;
    const quoted = line.length > QUOTED ? `${line.slice(0, QUOTED)}…` : line;
    const answer = jsonOrNothing(line);
    const awaited = this.#awaited;
    if (!isObject(answer) || !Array.isArray(answer.tools))
      this.fail(`printed something other than its tools: ${quoted}`, ONLY_ANSWERS);
    else if (!isToolList(answer.tools))
      this.fail(
        `printed a tool that is malformed: ${quoted}`,
        'Give each tool a "name", and an object as "inputSchema".',
      );
    else if (!awaited) this.fail("printed its tools when it had not been asked", ONLY_ANSWERS);
    else {
      this.#awaited = undefined;
      awaited(answer.tools);
    }
  }
}
