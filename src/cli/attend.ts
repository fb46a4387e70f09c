// The manners of a command that puts faults before something real: it asks first, stops on a signal, and keeps its
// proxy open for those who use it.
import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { FaultError } from "../../fakes/custom/fault-error.js";
import { formatDuration, MINUTE } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { formatProblem, InputError } from "../base/problem.js";
import type { Redactor } from "../mcp/probe/redact.js";
import type { DrillProxy } from "../real/drill/proxy.js";
import { Chaos } from "../real/proxy/chaos.js";
import { EXIT, printProblems } from "./output.js";
import { usage } from "./target-options.js";

/** Ctrl-Z is among them, as a proxy that is suspended passes nothing. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP"] as const;
const UNATTENDED_LINGER = MINUTE;
const HEADING_WIDTH = 9;

interface Attended {
  /** A copy without the secrets. */
  cleaned<T>(document: T): T;
  say(line: string): void;
  stop: AbortController;
  chaos: Chaos;
  ask(): Promise<boolean>;
  /** The work is over, so the next signal closes the proxy. */
  end(): void;
  fail(error: unknown, asJson: boolean): void;
  /** Lingers, and then ends the process. */
  leave(proxy: DrillProxy | undefined, linger: number | undefined, closers?: (() => void)[]): Promise<never>;
}

export function attend(what: "drill" | "calibration", redactor: Redactor): Attended {
  const cleaned = <T>(document: T): T =>
    JSON.parse(JSON.stringify(document), (key, value) =>
      typeof value === "string" && key !== "status" ? redactor.text(value) : value,
    );
  const say = (line: string): void => console.error(printable(redactor.text(line)));

  // The first signal ends the work, and the next one the proxy.
  const [stop, leave] = [new AbortController(), new AbortController()];
  let isOver = false;
  let signals = 0;
  const onSignal = (name: string): void => {
    stop.abort(`${name} was received`);
    if (isOver || signals++ > 0) leave.abort();
  };
  const chaos: Chaos = new Chaos((error) => {
    // Its message could quote a request or a result. Where it was thrown can't.
    if (error instanceof FaultError) {
      const { fault, place, problems } = error;
      if (!stop.signal.aborted)
        say(formatProblem({ ...place, message: `the fault "${fault}" threw`, next: problems[0]!.next }));
      return stop.abort(`the fault "${fault}" threw`);
    }
    const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*$/gm) ?? []) : [];
    if (!stop.signal.aborted) say(["mcp-firedrill met an error. Please report this:", ...frames].join("\n"));
    stop.abort(`an error in the ${what}'s own logic (${error instanceof Error ? error.name : "unknown"})`);
    chaos.liftAll();
  });
  for (const name of SIGNALS) process.on(name, onSignal);
  process.on("uncaughtException", chaos.onError);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => stop.abort("its output was closed"));

  return {
    ...{ cleaned, say, stop, chaos },
    ask: () => ask(what, stop.signal, onSignal),
    end() {
      isOver = true;
    },
    fail(error, asJson) {
      if (error instanceof InputError) printProblems(cleaned(error.problems), asJson);
      else chaos.onError(error);
      process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.unknown;
    },
    async leave(proxy, linger, closers = []) {
      isOver = true;
      if (proxy) await keepPassing(proxy, linger, leave.signal, say);
      for (const close of closers) close();
      await proxy?.close();
      // A probe that was abandoned, or the client's end of a pipe, would keep the process alive.
      await Promise.all(
        [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))),
      );
      process.exit();
    },
  };
}

export function briefingText(briefing: Record<string, string[]>): string {
  return Object.entries(briefing)
    .flatMap(([heading, lines]) => lines.map((line, i) => (i === 0 ? heading : "").padEnd(HEADING_WIDTH) + line))
    .join("\n");
}

async function ask(what: string, signal: AbortSignal, onSignal: (name: string) => void): Promise<boolean> {
  if (!process.stdin.isTTY) throw usage("there is no terminal to ask on", "Read the plan above, and then add --yes.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  for (const name of ["SIGINT", "SIGTSTP"]) terminal.on(name, () => onSignal(name));
  const answer = terminal.question(`\nType "yes" to start the ${what}: `, { signal }).catch(() => "");
  const typed = await Promise.race([answer, once(terminal, "close").then(() => "")]);
  terminal.close();
  return typed.trim().toLowerCase() === "yes";
}

/** Those who use the proxy lose their server when it closes, so they get time to be sent elsewhere. */
async function keepPassing(
  proxy: DrillProxy,
  given: number | undefined,
  signal: AbortSignal,
  say: (line: string) => void,
): Promise<void> {
  const ms =
    given ?? (proxy.ended ? Infinity : !proxy.isUsed() ? 0 : process.stdin.isTTY ? Infinity : UNATTENDED_LINGER);
  if (ms === 0 || signal.aborted) return;
  const until = ms === Infinity ? "until it is stopped" : `for ${formatDuration(ms)}`;
  if (!proxy.ended) say(`No fault is on. The proxy passes traffic ${until}: send that back to the upstream now.`);
  const waits = [once(signal, "abort"), ...(ms === Infinity ? [] : [sleep(ms)]), ...(proxy.ended ? [proxy.ended] : [])];
  await Promise.race(waits);
}
