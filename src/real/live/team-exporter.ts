// One of the team's own exporters: a command, pointed at the fake.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { MCP_PATH } from "../../../fakes/exchange.js";
import { formatDuration, MINUTE } from "../../base/duration.js";
import { printable } from "../../base/printable.js";
import { InputError } from "../../base/problem.js";
import { type Exposition, parseExposition } from "../../prometheus/scrape/exposition.js";
import { type ExporterCommand, fillPlaceholders, type Placeholders } from "../../setup/config/exporters.js";
import { Child } from "../stack/child.js";
import type { ScrapeTarget } from "../stack/configs.js";
import { LOOPBACK, listenOnLoopback } from "../stack/loopback.js";

const ANSWERS_WITHIN = MINUTE;
const ASK_EVERY = 200;

export class TeamExporter {
  readonly target: ScrapeTarget;
  #child: Child | undefined;
  #turns = Promise.resolve();

  private constructor(
    readonly declared: ExporterCommand,
    private readonly values: Placeholders,
  ) {
    const path = fillPlaceholders(declared.path, values, encodeURIComponent);
    this.target = { url: `http://${values.listen}${path}`, labels: declared.labels };
  }

  /** `origin` is where the fake listens. It isn't running yet. */
  static async for(declared: ExporterCommand, origin: string, token = ""): Promise<TeamExporter> {
    const { url, close } = await listenOnLoopback(createServer());
    close();
    const { host: listen, port } = new URL(url);
    return new TeamExporter(declared, { listen, host: LOOPBACK, port, origin, url: origin + MCP_PATH, token });
  }

  /** Resolves once it has been started, or is gone. */
  setUp(up: boolean): Promise<void> {
    this.#turns = this.#turns.then(async () => {
      if (up) this.#child ??= this.#spawn();
      else await this.#child?.stop().then(() => (this.#child = undefined));
    });
    return this.#turns;
  }

  /** Its page, as soon as it gives one. */
  async scrape(signal: AbortSignal): Promise<Exposition> {
    const child = this.#child!;
    const deadline = Date.now() + ANSWERS_WITHIN;
    for (;;) {
      const page = await this.#fetch(signal);
      if ("text" in page) return this.#parse(page.text);
      const how = await Promise.race([child.ended, sleep(ASK_EVERY, undefined, { signal })]);
      const last = printable(child.log.trim().split("\n").at(-1)!);
      if (how) this.#refuse("command", `ended (${how})${last && `: ${last}`}`, "Check that this command runs by hand.");
      if (page.isFinal || Date.now() > deadline)
        this.#refuse("path", page.why, "Check `path`, and that the command listens on the address that it is given.");
    }
  }

  #spawn(): Child {
    const { command, env, folder } = this.declared;
    const own = Object.entries(env).map(([name, text]) => [name, fillPlaceholders(text, this.values)]);
    // Through a proxy, its checks would leave this machine.
    const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
    const words = command.map((word) => fillPlaceholders(word, this.values));
    return new Child(words, { cwd: folder, env: Object.fromEntries([...inherited, ...own]) });
  }

  async #fetch(signal: AbortSignal): Promise<{ text: string } | { why: string; isFinal?: boolean }> {
    try {
      const reply = await fetch(this.target.url, {
        headers: { accept: "text/plain; version=0.0.4" },
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWERS_WITHIN)]),
      });
      const text = await reply.text();
      const why = `answered HTTP ${reply.status}: ${printable(text.trim().slice(0, 100))}`;
      return reply.ok ? { text } : { why, isFinal: reply.status < 500 };
    } catch {
      return { why: `gave no answer within ${formatDuration(ANSWERS_WITHIN)}` };
    }
  }

  #parse(text: string): Exposition {
    try {
      return parseExposition({ file: this.declared.path, text });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return this.#refuse("path", `gave no metrics page: ${error.problems[0]!.message}`, "Check `path`.");
    }
  }

  #refuse(key: string, what: string, next: string): never {
    const { name, placeOf } = this.declared;
    throw new InputError({ ...placeOf(key), message: `the exporter "${name}" ${what}`, next });
  }
}
