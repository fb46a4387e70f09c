import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import type { DrillProposal } from "../real/drill/drill.js";
import { isPlayable, runDrill } from "../real/drill/drill.js";
import { openDrillProxy } from "../real/drill/proxy.js";
import type { Briefing } from "../report/drill/briefing.js";
import { drillBriefing } from "../report/drill/briefing.js";
import { drillReport } from "../report/drill/report.js";
import type { Report } from "../report/result.js";
import { attend, briefingText } from "./attend.js";
import { readDrillOptions } from "./drill-options.js";
import type { DrillFlags } from "./drill-settings.js";
import { refuseBareDashes } from "./options.js";
import { EXIT, printJson, printProblems } from "./output.js";
import { deliver } from "./reports.js";

export default async function drill(words: string[], flags: DrillFlags): Promise<void> {
  refuseBareDashes();
  const dashes = process.argv.indexOf("--");
  const named = words.length - (dashes < 0 ? 0 : process.argv.length - dashes - 1);
  const { linger, ...options } = await readDrillOptions(words.slice(0, named), words.slice(named), flags);
  const attended = attend("drill", options.redactor);
  const { cleaned, say, stop, chaos } = attended;

  const proxy = flags.dryRun ? undefined : await openDrillProxy(options, chaos);
  if (proxy?.origin) say(`The proxy is at ${proxy.origin}.`);
  if (proxy?.dependencyOrigin) say(`The proxy in front of the dependency is at ${proxy.dependencyOrigin}.`);
  void proxy?.ended?.then(() => stop.abort("the server's process ended, or its client left"));
  // On stdio, standard output is the client's.
  const out = proxy?.ended ? process.stderr : process.stdout;
  const closers: (() => void)[] = [];
  let shown: Briefing | undefined;
  const confirm = async (proposal: DrillProposal): Promise<boolean> => {
    const briefing = drillBriefing(proposal, proxy);
    shown = cleaned(briefing);
    if (flags.dryRun) return false;
    say(briefingText(shown));
    return flags.yes === true || !proposal.entries.some(isPlayable) || attended.ask();
  };
  try {
    const report = drillReport(
      await runDrill({ options, chaos, proxy, stop, confirm, say, closeLater: (f) => closers.push(f) }),
    );
    attended.end();
    if (!flags.dryRun || !shown) deliverResult(cleaned(report), flags, out);
    else if (flags.json) printJson({ plan: shown });
    else console.log(printable(briefingText(shown)));
  } catch (error) {
    attended.fail(error, flags.json === true);
  }
  await attended.leave(proxy, linger, closers);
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
