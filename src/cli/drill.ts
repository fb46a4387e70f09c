import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, MINUTE } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import type { DrillProposal } from "../real/drill/drill.js";
import { runDrill } from "../real/drill/drill.js";
import { type DrillProxy, openDrillProxy } from "../real/drill/proxy.js";
import { Chaos } from "../real/proxy/chaos.js";
import type { Briefing } from "../report/drill/briefing.js";
import { drillBriefing } from "../report/drill/briefing.js";
import { drillReport } from "../report/drill/report.js";
import type { Report } from "../report/result.js";
import { type DrillFlags, parseWaitFlag, readDrillOptions } from "./drill-options.js";
import { EXIT, printJson, printProblems } from "./output.js";
import { deliver } from "./reports.js";
import { usage } from "./target-options.js";

/** Ctrl-Z is among them, as a proxy that is suspended passes nothing. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP"] as const;
const UNATTENDED_LINGER = MINUTE;
const HEADING_WIDTH = 9;

export default async function drill(selector: string, command: string[], flags: DrillFlags): Promise<void> {
  const options = await readDrillOptions(selector, command, flags);
  const linger = flags.linger === "forever" ? Infinity : parseWaitFlag("--linger", flags.linger);
  const clean = (text: string): string => options.redactor.text(text);
  const cleaned = <T>(document: T): T =>
    JSON.parse(JSON.stringify(document), (key, value) =>
      typeof value === "string" && key !== "status" ? clean(value) : value,
    );
  const say = (line: string): void => console.error(printable(clean(line)));

  // The first signal ends the drill, and the next one the proxy.
  const [stop, leave] = [new AbortController(), new AbortController()];
  let isOver = false;
  let signals = 0;
  const onSignal = (name: string): void => {
    stop.abort(`${name} was received`);
    if (isOver || signals++ > 0) leave.abort();
  };
  const chaos: Chaos = new Chaos((error) => {
    // Its message could quote a request or a result. Where it was thrown can't.
    const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*$/gm) ?? []) : [];
    if (!stop.signal.aborted) say(["mcp-firedrill met an error. Please report this:", ...frames].join("\n"));
    stop.abort(`an error in the drill's own logic (${error instanceof Error ? error.name : "unknown"})`);
    chaos.liftAll();
  });
  for (const name of SIGNALS) process.on(name, onSignal);
  process.on("uncaughtException", chaos.onError);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => stop.abort("its output was closed"));

  const proxy = flags.dryRun ? undefined : await openDrillProxy(options, chaos);
  if (proxy?.origin) say(`The proxy is at ${proxy.origin}.`);
  void proxy?.ended?.then(() => stop.abort("the server's process ended, or its client left"));
  // On stdio, standard output is the client's.
  const out = proxy?.ended ? process.stderr : process.stdout;
  const closers: (() => void)[] = [];
  let shown: Briefing | undefined;
  const confirm = async (proposal: DrillProposal): Promise<boolean> => {
    const briefing = drillBriefing(proposal, proxy?.origin);
    shown = cleaned(briefing);
    if (flags.dryRun) return false;
    say(textOf(shown));
    return flags.yes === true || proposal.preflight.drillPlan.obstacles.length > 0 || ask(stop.signal, onSignal);
  };
  try {
    const report = drillReport(
      await runDrill({ options, chaos, proxy, stop, confirm, say, closeLater: (f) => closers.push(f) }),
    );
    isOver = true;
    if (!flags.dryRun || !shown) deliverResult(cleaned(report), flags, out);
    else if (flags.json) printJson({ plan: shown });
    else console.log(printable(textOf(shown)));
  } catch (error) {
    if (error instanceof InputError) printProblems(cleaned(error.problems), flags.json === true);
    else chaos.onError(error);
    process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.unknown;
  }
  isOver = true;
  if (proxy) await keepPassing(proxy, linger, leave.signal, say);
  for (const close of closers) close();
  await proxy?.close();
  // A probe that was abandoned, or the client's end of a pipe, would keep the process alive.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}

/** A drill is costly to repeat, so a file that cannot be written must not lose its result. */
function deliverResult(report: Report, flags: DrillFlags, out: NodeJS.WritableStream): void {
  try {
    deliver(report, flags, out);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    deliver(report, { json: flags.json, verbose: true }, out);
    printProblems(error.problems, false);
    process.exitCode = EXIT.badInput;
  }
}

function textOf(briefing: Briefing): string {
  return Object.entries(briefing)
    .flatMap(([heading, lines]) => lines.map((line, i) => (i === 0 ? heading : "").padEnd(HEADING_WIDTH) + line))
    .join("\n");
}

async function ask(signal: AbortSignal, onSignal: (name: string) => void): Promise<boolean> {
  if (!process.stdin.isTTY) throw usage("there is no terminal to ask on", "Read the plan above, and then add --yes.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  for (const name of ["SIGINT", "SIGTSTP"]) terminal.on(name, () => onSignal(name));
  const answer = terminal.question('\nType "yes" to start the drill: ', { signal }).catch(() => "");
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
    given ?? (proxy.ended ? Infinity : proxy.requests() === 0 ? 0 : process.stdin.isTTY ? Infinity : UNATTENDED_LINGER);
  if (ms === 0 || signal.aborted) return;
  const until = ms === Infinity ? "until it is stopped" : `for ${formatDuration(ms)}`;
  if (!proxy.ended) say(`No fault is on. The proxy passes traffic ${until}: send that back to the upstream now.`);
  const waits = [once(signal, "abort"), ...(ms === Infinity ? [] : [sleep(ms)]), ...(proxy.ended ? [proxy.ended] : [])];
  await Promise.race(waits);
}
