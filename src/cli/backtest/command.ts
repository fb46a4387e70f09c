import { memo } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { type Texts, withTexts } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { writeText } from "../../base/write.js";
import { judgeBudgets } from "../../check/backtest/budget.js";
import type { Version } from "../../check/backtest/replay.js";
import { loadChain } from "../../check/run/chain.js";
import { Redactor } from "../../mcp/probe/redact.js";
import { isZone } from "../../prometheus/routing/zones.js";
import { backtest } from "../../real/backtest/backtest.js";
import { connect, withRunningSettings } from "../../real/backtest/server.js";
import { backtestReport } from "../../report/backtest/report.js";
import type { BacktestReport } from "../../report/backtest/result.js";
import { backtestText } from "../../report/backtest/terminal.js";
import type { Config } from "../../setup/config/config.js";
import { refuseConfigElsewhere } from "../../setup/config/find.js";
import { loadConfig, referenceConfig, serverNames } from "../../setup/config/load.js";
import { wholeNumber } from "../options.js";
import { EXIT, printJson } from "../output.js";
import { showProgress } from "../progress.js";
import type { ReportFlags } from "../reports.js";
import { usage } from "../target-options.js";
import { type HistoryFlags, historyApi, readPeriod } from "./options.js";
import { type ChainFlags, loadOtherVersion } from "./revision.js";

interface Flags extends HistoryFlags, ChainFlags, ReportFlags {
  against?: string;
  maxPages?: string;
  timezone?: string;
}

export default async function backtestCommand(flags: Flags): Promise<void> {
  const { config: file, rules, alertmanager, against, maxPages } = flags;
  const chainFlags = { config: file, rules, alertmanager };
  refuseConfigElsewhere(chainFlags);
  const texts: Texts = new Map();
  const stated = withTexts(texts, () => sharedConfig(chainFlags));
  if (file === undefined && stated.usesReferenceRules && stated.file === referenceConfig().file)
    throw usage("there are no rules of yours to backtest here", "Run `mcp-firedrill init`, or give --rules.");
  const now = Date.now();
  const period = readPeriod(flags, stated, now);
  const zone = flags.timezone ?? stated.backtest?.timezone ?? "UTC";
  if (!isZone(zone))
    throw usage(`--timezone cannot be "${zone}"`, "Give a name of the IANA database, such as Europe/Berlin.");
  const budgets = [
    ...(stated.backtest?.budget ?? []),
    ...(maxPages === undefined ? [] : [{ pages: wholeNumber("--max-pages", maxPages) }]),
  ];
  const redactor = new Redactor();
  const server = await connect(await historyApi(flags, stated, redactor));

  const load = (given: ChainFlags): Config =>
    withRunningSettings(sharedConfig({ ...given, defaultMajor: server.major }), server);
  const config = withTexts(texts, () => load(chainFlags));
  const version = { ...withTexts(texts, () => loadChain(config)), config };
  refuseMisfits(version);
  const other =
    against === undefined
      ? undefined
      : loadOtherVersion(against, chainFlags, { current: config, read: texts.keys(), load });

  const [ours, theirs] = await backtest(server, other ? [version, other] : [version], period, {
    now,
    onProgress: showProgress,
  });
  const found = backtestReport({
    ours: ours!,
    against: theirs && { ...theirs, name: against! },
    budgets: judgeBudgets(budgets, ours!),
    zone,
    source: server.source,
  });
  // A label may hold a credential, as the URL of a probe's target can.
  const clean = memo((text: string) => redactor.label(other?.named(text) ?? text));
  const report: BacktestReport = JSON.parse(JSON.stringify(found), (_, value) =>
    typeof value === "string" ? clean(value) : value,
  );
  if (flags.html) writeText(flags.html, (await import("../../report/backtest/html.js")).backtestHtml(report));
  if (flags.markdown)
    writeText(flags.markdown, (await import("../../report/backtest/markdown.js")).backtestMarkdown(report));
  if (flags.json) printJson(report);
  else process.stdout.write(backtestText(report, flags.verbose));
  process.exitCode = EXIT[report.status];
}

/** The `servers` of a config share its rules and routes, so any of them leads to all. */
function sharedConfig(options: NonNullable<Parameters<typeof loadConfig>[0]>): Config {
  return loadConfig({ ...options, server: serverNames(options)[0] });
}

/** A budget for a misspelt receiver could never fail, and neither could a backtest of no alert. */
function refuseMisfits({ config, ruleSet, routing }: Version): void {
  const alerts = [
    ...ruleSet.rules.filter(({ kind }) => kind === "alert"),
    ...ruleSet.groups.flatMap(({ unevaluated }) => unevaluated),
  ].map(({ name }) => name);
  if (alerts.length === 0) throw usage("the rule files have no alerting rule", "Name those that do under `rules`.");
  const receivers = [...(routing?.receivers.keys() ?? [])];
  const { budget = [], incidents = [] } = config.backtest ?? {};
  const problems = [
    ...budget.map(({ receiver }, i) => ({ receiver, path: ["budget", i] })),
    ...incidents.map(({ receiver }, i) => ({ receiver, path: ["incidents", i] })),
  ].flatMap(({ receiver, path }) =>
    receiver === undefined || receivers.includes(receiver)
      ? []
      : {
          ...config.placeOf(["backtest", ...path, "receiver"]),
          message: `there is no receiver "${receiver}"`,
          next: routing ? didYouMean(receiver, receivers) : "Name your Alertmanager config under `alertmanager`.",
        },
  );
  if (problems.length > 0) throw new InputError(problems);
}
