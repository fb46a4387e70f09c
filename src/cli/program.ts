// Every command's name, arguments and options. Each command's code loads only when it runs.
import { Command, Option } from "commander";
import { packageVersion } from "../base/package-root.js";

// biome-ignore lint/suspicious/noExplicitAny: commander passes each command its own arguments
type Action = (...args: any[]) => void | Promise<void>;

function lazy(load: () => Promise<{ default: Action }>): Action {
  return async (...args) => (await load()).default(...args);
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const SERVER = ["--server <name>", "one of the config's `servers`"] as const;

function withHeadStart<T>(load: () => Promise<T>): () => Promise<T> {
  return async () => {
    (await import("./head-start.js")).headStart();
    return load();
  };
}

export const program = new Command("mcp-firedrill")
  .description("Break an MCP server on purpose, and prove that the right person is told in time.")
  .version(packageVersion())
  .addHelpText("after", "\nExit codes: 0 pass, 1 fail, 2 bad input or usage, 3 unknown.")
  .exitOverride();

// Alerts under test

program
  .command("list")
  .description("list the scenarios that can be run, or the faults that they can use")
  .argument("[scenarios...]", "names, files or folders (default: the shipped library)")
  .option("--faults", "list the faults instead; name some to see their options")
  .option(
    "--config <file>",
    "if this config has a drill section, also say what can be drilled (default: firedrill.yaml)",
  )
  .option(...SERVER)
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./list.js")));

const init = program
  .command("init")
  .description("write a firedrill.yaml and a CI job for the monitoring in this folder, or for a running stack")
  .option(
    "--sample <[job=]file|url>",
    "a scrape of the server's metrics, taken after some calls and a failure; - for stdin; one for each server",
    repeated,
  )
  .option("--job <names...>", "the server's job; with several, each is set up as one of `servers`")
  .option("--rules <files...>", "rule files, in place of those that it finds")
  .option("-y, --yes", "ask nothing, and mark each guess in the file (default without a terminal)")
  .option("--json", "print one JSON document")
  .optionsGroup("The running stack:");
withApi(
  init,
  "prometheus",
  "read the job, its series and the loaded rules here; Thanos, Mimir and VictoriaMetrics too",
);
withApi(
  init,
  "alertmanager",
  "save the routes of this Alertmanager; or a file, in place of the one that it finds",
  "url|file",
);
init
  .option("--target <label=value...>", "the labels of the server's targets, if its job scrapes others too")
  .option("--refresh", "renew the saved copies that firedrill.yaml names")
  .addHelpText(
    "after",
    `
Exit codes: 0 whatever the findings are; 2 if the sample, the running stack or an existing
firedrill.yaml can't be read, or if it is unclear which job is the server's.`,
  )
  .action(lazy(() => import("./init/command.js")));

function withCredentials(command: Command, source: string): Command {
  return command
    .option(`--${source}-token-env <variable>`, "its bearer token, from the environment")
    .option(`--${source}-token-file <file>`, "its bearer token, from a file")
    .option(`--${source}-header-env <header=variable>`, "a header for it; repeatable", repeated)
    .option(`--${source}-header-file <file>`, "headers for it, one Name: value a line");
}

function withApi(command: Command, source: string, about: string, value = "url"): Command {
  return withCredentials(command.option(`--${source} <${value}>`, about), source);
}

function chainCommand(
  name: string,
  description: string,
  prometheus = new Option("--prometheus <major>", "the Prometheus version to evaluate rules as (default: 3)").choices([
    "2",
    "3",
  ]),
): Command {
  return program
    .command(name)
    .description(description)
    .argument("[scenarios...]", "names, files or folders (default: the config's `scenarios`, or else the library)")
    .option("--config <file>", "the set-up (default: firedrill.yaml, or else the reference monitoring)")
    .option(...SERVER)
    .option("--rules <file>", "a rule file, folder or glob; - for stdin; may be repeated", repeated)
    .option("--alertmanager <file>", "an Alertmanager config; - for stdin, which may hold the rules too")
    .addOption(prometheus)
    .option("--seed <n>", "the seed of the traffic; the same inputs and seed give the same report (default: 1)")
    .option("--baseline <file>", "a file of known gaps, so that only what gets worse fails")
    .option("--no-cache", "neither read nor write the cache");
}

chainCommand("run", "break a fake server, and check that the right owner is told in time")
  .addOption(
    new Option(
      "--backend <name>",
      "what evaluates the rules (default: virtual); promtool must be on PATH, and decides only which alerts fire",
    ).choices(["virtual", "promtool", "live"]),
  )
  .addOption(
    new Option(
      "--watch",
      "run again after each save, rewrite the reports, and show what changed (on stderr with --json)",
    ).conflicts("updateBaseline"),
  )
  .option("--update-baseline", "write these results to the baseline, keeping its reasons and comments")
  .option("--html <file>", "write an HTML report with the gaps, the changes and a timeline of each scenario")
  .option("--junit <file>", "write a JUnit report, with a test case for each run")
  .option("--markdown <file>", "write a summary that fits in a pull request's comment, or in $GITHUB_STEP_SUMMARY")
  .option("--github", "print up to ten GitHub annotations, on stderr with --json (default: on in GitHub Actions)")
  .option("--verbose", "show every scenario, failure, patch and notification in full, in place of one screen")
  .option("--json", "print one JSON document")
  .action(lazy(withHeadStart(() => import("./run.js"))));

chainCommand("mutate", "make small changes to the rules and routes, and list those that no scenario notices")
  .option("--min-score <percent>", "fail if a smaller share of the changes is noticed (default: 0)")
  .option("--verbose", "also list the changes that were noticed, and by which scenario, and those that don't load")
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
The rules are always evaluated by the virtual backend.

Exit codes:
  0  the score is high enough, and \`run\` would pass
  1  the score is too low, or a scenario fails before any change and the baseline doesn't excuse it
  2  bad input or usage
  3  there is no score, or a scenario is unknown before any change`,
  )
  .action(lazy(withHeadStart(() => import("./mutate.js"))));

function withPeriod(command: Command): Command {
  return command
    .option("--since <duration|time>", "the start of the history: a duration before --until, or a time (default: 7d)")
    .option("--until <time>", "its end: an RFC 3339 time, a date, Unix seconds, or a duration ago (default: now)");
}

const fix = chainCommand(
  "fix",
  "find and test edits to your rules and routes that close gaps",
  new Option(
    "--prometheus <major|url>",
    "the Prometheus version (default: 3), or the URL of a Prometheus on whose history to try each edit; the version is then the config's",
  ),
);
withPeriod(withCredentials(fix, "prometheus"))
  .option("--write", "make the edits, keeping comments, layout, line ends and file permissions")
  .option("--monitor <folder>", "also write the config, scrape job and rules with which to start `monitor`")
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
If you name scenarios, only their gaps are closed. No edit may harm the config's other scenarios.
The exit code is the one that \`run\` would give with the files as they are left.`,
  )
  .action(lazy(withHeadStart(() => import("./fix/command.js"))));

const backtest = program
  .command("backtest")
  .description("evaluate your rules on real history, and show who would have been notified")
  .usage("--prometheus URL [options]");
withPeriod(withApi(backtest, "prometheus", "Prometheus, Thanos, Mimir or VictoriaMetrics, with any path prefix"))
  .option("--config <file>", "the rules, routes, incidents and budget (default: firedrill.yaml)")
  .option("--rules <file>", "a rule file, folder or glob; - for stdin; may be repeated", repeated)
  .option("--alertmanager <file>", "an Alertmanager config; - for stdin")
  .option("--against <revision|path>", "compare with a git revision, or with another firedrill.yaml or its folder")
  .option("--max-pages <n>", "fail on more pages than this in the period")
  .option("--timezone <zone>", "the zone of the hours shown, such as Europe/Berlin (default: UTC)")
  .option("--html <file>", "write an HTML report with a timeline of each receiver and rule")
  .option("--markdown <file>", "write a summary for a pull request")
  .option("--verbose", "show every row, in place of the first ones")
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    "\nExit codes: 0 pass, 1 an incident is missed or a budget is exceeded, 2 bad input, 3 unknown.",
  )
  .action(lazy(() => import("./backtest/command.js")));

// Rules

program
  .command("rules")
  .description("work with Prometheus rule files")
  .command("test")
  .description("run promtool unit-test files, unchanged")
  .argument("<file...>", "test files, or globs of them")
  .addOption(
    new Option("--prometheus <major>", "the Prometheus version to evaluate rules as").choices(["2", "3"]).default("3"),
  )
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    "\nExit codes: 0 every file passes, 1 a test fails, 2 a file is malformed (the others still run).",
  )
  .action(lazy(() => import("./rules-test.js")));

// Fakes and real servers

program
  .command("serve")
  .description("serve a fake MCP server, with a scenario's faults, on a loopback port or on stdio")
  .argument("[name|path]", "a scenario, a fake's definition, a catalog or a manifest", "healthy")
  .addOption(new Option("--port <number>", "the port to listen on (default: any free port)").conflicts("stdio"))
  .option("--stdio", "speak on standard input and output")
  .option("--config <file>", "the firedrill.yaml whose `server` is the default fake")
  .option(...SERVER)
  .action(lazy(() => import("./serve.js")));

function serverCommand(name: string, description: string): Command {
  return withConnection(
    program
      .command(name)
      .description(description)
      .usage("[options] (URL | -- COMMAND...)")
      .argument("[server...]", "the server's URL, or -- and the command that starts it on stdio"),
  ).option("--user-agent <text>", "send this User-Agent, so that a firewall treats the check like your agents");
}

function withConnection(command: Command): Command {
  return command
    .option("--timeout <duration>", "the deadline of a whole check (default: 10s)")
    .option("--protocol <version>", "the version to speak (default: the newest that the manifest and the server have)")
    .option("--token-env <variable>", "send the bearer token in this environment variable")
    .option("--token-file <file>", "send the bearer token in this file")
    .option("--header-env <header=variable>", "send a header from the environment; repeatable", repeated)
    .option("--header-file <file>", "send the headers in this file, one Name: value a line")
    .option("--token-url <url>", "get a token here by OAuth client credentials, with the server's URL as `resource`")
    .option("--client-id <id>", "the OAuth client")
    .option("--client-secret-env <variable>", "the environment variable with its secret")
    .option("--scope <scopes>", "the OAuth scopes to ask for");
}

function withCall(command: Command): Command {
  return command
    .option("--call <tool>", "call this tool and check its result (default: the manifest's synthetic call)")
    .option("--arguments <json>", "its arguments, or @FILE (default: {})")
    .option("--expect <value>", "text, or JSON, that its result must hold, or @FILE")
    .option("--traces <url>", "send traces to this OpenTelemetry collector, by OTLP over HTTP")
    .option("--live-url <url>", "take `live` from this health URL")
    .option("--ready-url <url>", "take `ready` from this health URL");
}

function checkCommand(name: string, description: string): Command {
  return withCall(serverCommand(name, description))
    .option("--client-profile <file>", "fail on tools that this client cannot use; repeatable", repeated)
    .option("--size-budget <bytes>", "note any larger response")
    .option("--no-side-checks", "send no request without a token, with an unknown session or an impossible version")
    .option("--environment <name>", "the environment to record (default: the manifest's)");
}

checkCommand("probe", "check a real server once, as a deployment gate")
  .option("--manifest <file>", "the manifest that the server must fit; give two during a rollout", repeated)
  .option("--deployment <id>", "the deployment to record")
  .option("--verbose", "also print the server's own error text, which may hold secrets")
  .option("--json", "print one JSON document")
  .addHelpText("after", "\nExit codes: 0 no status is false, 1 a status is false, 2 bad input or usage.")
  .action(lazy(() => import("./probe.js")));

checkCommand("monitor", "check real servers on a schedule, as a Prometheus exporter")
  .usage("[options] (--config FILE | URL | -- COMMAND...)")
  .option("--config <file>", "the servers to check; SIGHUP reloads it")
  .option("--watch", "also reload the config when its file changes; it is read every 5s")
  .option("--listen <[host:]port>", "where to serve /metrics (default: 127.0.0.1:9464)")
  .option("--vantage <name>", "the vantage label: where this monitor runs (default: local)")
  .option("--name <name>", "the server label (default: the URL's host, or the command)")
  .option("--manifest <file>", "the manifest that the server must fit; reloaded when it changes")
  .option("--interval <duration>", "the time between checks (default: 30s)")
  .addHelpText(
    "after",
    `
On SIGTERM or SIGINT, running checks get 2 seconds to finish, and the monitor exits 0.
Without --config, SIGHUP stops it too.`,
  )
  .action(lazy(() => import("./monitor.js")));

serverCommand("snapshot", "save a real server's catalog as a manifest, without calling any tool")
  .option("-o, --output <file>", "write or refresh this file, keeping what you added to it (default: stdout)")
  .option("--force", "write it even if a finding blocks")
  .option("--verbose", "also print the server's own error text, which may hold secrets")
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
Exit codes:
  0  the catalog is complete and sound
  1  the tools couldn't be listed, or a finding blocks. Without --force, a secret is
     never written, and an existing manifest is left alone
  2  bad input or usage
  3  prompts, resources or templates couldn't be listed. Their old entries are kept`,
  )
  .action(lazy(() => import("./snapshot.js")));

const calibrate = program
  .command("calibrate")
  .description("learn by experiment what a real server's metrics count, and write that into firedrill.yaml")
  .usage("URL --metrics URL... [options]")
  .argument("<url>", "the MCP server, as its agents reach it")
  .option("--check", "write nothing, and exit 1 if the config no longer reproduces what the server counts")
  .option("--config <file>", "the file to update (default: firedrill.yaml)")
  .option(...SERVER)
  .option("-y, --yes", "start without asking")
  .option("--json", "print one JSON document")
  .optionsGroup("The metrics pages:")
  .requiredOption(
    "--metrics <urls...>",
    "the server's metrics page; give each replica's own, never one behind a balancer",
  )
  .option(
    "--gateway-metrics <urls...>",
    "the pages of a gateway in front of the server, whose families are declared at `edge`",
  )
  .option(
    "--refresh <duration>",
    "how long a page, such as a collector's, may take to show a request (default: measured, up to about 7s)",
  );
for (const page of ["metrics", "gateway-metrics"]) {
  calibrate
    .option(`--${page}-token-env <variable>`, `the bearer token for --${page}, from the environment`)
    .option(`--${page}-token-file <file>`, "the same, from a file")
    .option(`--${page}-header-file <file>`, "other headers for it, one Name: value a line");
}
calibrate
  .optionsGroup("The calls:")
  .option("--call <tool>", "a tool that succeeds and changes nothing (default: a read-only one)")
  .option("--arguments <json>", "its arguments, or @FILE (default: {})")
  .option("--failing-call <tool>", "a tool that returns isError, and raises nothing")
  .option("--failing-arguments <json>", "its arguments, or @FILE (default: {})")
  .option("--raising-call <tool>", "a tool that raises an error")
  .option("--raising-arguments <json>", "its arguments, or @FILE (default: {})")
  .option("--live-url <url>", "a health URL of the server, to learn which families count health checks")
  .option("--ready-url <url>", "the same, if there is no --live-url")
  .optionsGroup("The dependency:")
  .option("--dependency <url>", "put a proxy in front of this HTTP dependency of --call, and make it fail and hang")
  .option("--listen <[host:]port>", "where to listen; the server must use this address for the dependency")
  .option("--rewrite-host", "send the dependency's own Host, whatever the server sent")
  .option("--include-writes", "also hold requests to it that can change data, such as a POST")
  .option("--time-limit <duration>", "the longest wait for the server's own timeout (default: 65s)")
  .option(
    "--linger <duration|forever>",
    "pass traffic this long afterwards (default, if others used it: forever, or 1m in CI)",
  )
  .optionsGroup("The connection:");
withConnection(calibrate)
  .option("--user-agent <text>", "send the User-Agent of your agents")
  .addHelpText(
    "after",
    `
Exit codes:
  0  the config was written; with --check, it reproduces what the server counts
  1  with --check: a family has gone, counts differently, or has other labels or buckets,
     or the dependency's timeout has changed
  2  bad input, an unreachable server, or a page that isn't metrics
  3  no family could be measured, and nothing was written; with --check, a declared family
     was drowned by other traffic, or is on no page and no experiment would have created it`,
  )
  .action(lazy(() => import("./calibrate/command.js")));

const drill = program
  .command("drill")
  .description("inject faults in front of a real server, and check the alerts in its real Prometheus")
  .usage("[NAME|PATH...] [options] [-- COMMAND...]")
  .argument(
    "[scenarios...]",
    "the scenarios to drill, in turn (default: drill.scenarios); after --, a stdio server's command",
  )
  .optionsGroup("The proxy:")
  .option("--upstream <url>", "the real MCP server, to which the proxy forwards requests")
  .option("--dependency <url>", "put the proxy in front of this HTTP dependency, instead of the server")
  .option("--dependency-listen <[host:]port>", "proxy both: the dependency at this address, and the server at --listen")
  .option("--listen <[host:]port>", "where to listen (default: any free port on loopback)")
  .option(
    "--rewrite-host",
    "always send the upstream's own Host header (default: only in place of the proxy's loopback address)",
  )
  .option(
    "--linger <duration|forever>",
    "keep forwarding this long after the drill (default, if clients used the proxy: forever on a terminal, else 1m)",
  )
  .optionsGroup("Safety:")
  .option("--dry-run", "show the plan, and do nothing")
  .option("-y, --yes", "start without asking")
  .option("--silence", "silence the alerts that fit --match, instead of paging")
  .option("--no-silence", "really page, even if the config sets silence")
  .option("--share <share>", "affect only this share of requests, such as 25%")
  .option(
    "--client <name>",
    "affect only clients with this text in their User-Agent or, from 2026-07-28 on, clientInfo.name; repeatable",
    repeated,
  )
  .option("--tool <name>", "affect only calls to this tool; repeatable", repeated)
  .option("--include-writes", "let faults also delay writes, and alter or fake their answers")
  .option("--time-limit <duration>", "the longest that any fault lasts (default: 30m)")
  .option(
    "--lift-early",
    "end the faults once the page has come or is overdue, unless the scenario expects a ticket, quiet, `once` or `resolves_within`",
  )
  .option(
    "--abort-if <promql>",
    "end all faults when this query has a result or cannot be evaluated; repeatable",
    repeated,
  )
  .option("--lead <duration>", "the healthy time before the first fault (default: the scenario's)")
  .option(
    "--settle <duration>",
    "wait this long for a healthy server and no active alert, before refusing to start (default: 0)",
  )
  .optionsGroup("The alerting stack:");
withApi(drill, "prometheus", "Prometheus, Thanos or Mimir, with any path prefix");
withApi(drill, "alertmanager", "Alertmanager, with any path prefix");
drill
  .option("--match <matchers>", "count only alerts with these labels, such as job=billing; repeatable", repeated)
  .option("--webhook <[host:]port>", "receive Alertmanager's notifications here")
  .option("--webhook-token-env <variable>", "the bearer token that notifications must carry; required beyond loopback")
  .addOption(
    new Option("--up-to <link>", "the last link to test (default: receiver, or with --silence route)").choices([
      "rule",
      "route",
      "receiver",
    ]),
  )
  .option("--no-cache", "don't use the cache for the `run` that predicts the result")
  .option(
    "--config <file>",
    "the config with the drill section, urgencies, receivers and metrics (default: firedrill.yaml)",
  )
  .option(...SERVER)
  .optionsGroup("The drill's own requests:")
  .option("--via <url>", "send these requests through this gateway, which must lead to the proxy")
  .option("--traffic <rate>", "the rate of calls, such as 5/s, or none (default: the scenario's, at most 2/s)")
  .option(
    "--manifest <file>",
    "the manifest with the tools' classes and the call to make (default: the catalog at the start)",
  );
withCall(withConnection(drill))
  .optionsGroup("Reports:")
  .option("--html <file>", "write an HTML report with the coverage table and a timeline of each scenario")
  .option("--junit <file>", "write a JUnit report")
  .option("--markdown <file>", "write a summary for a pull request")
  .option("--github", "print GitHub annotations (default: on in GitHub Actions)")
  .option("--verbose", "show every failure in full")
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./drill.js")));

// Catalogs

program
  .command("digest")
  .description("print a hash of a catalog that changes only when its tools do")
  .argument("<file>", "a tools/list response or result, an array of tools, or a manifest; - for stdin")
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./digest.js")));

program
  .command("diff")
  .description("explain how a catalog changed, and whether agents will break")
  .argument("<old>", "a tools/list response or result, an array of tools, or a manifest")
  .argument("<new>", "the changed catalog, in any of those forms")
  .addOption(
    new Option("--fail-on <severity>", "the mildest change that exits 1")
      .choices(["breaking", "review"])
      .default("breaking"),
  )
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
If <old> is a manifest, changes to its optional and informational tools count for less.
Exit codes: 0 every change is milder than --fail-on, 1 a change is not, 2 bad input.`,
  )
  .action(lazy(() => import("./diff.js")));

program
  .command("audit")
  .description("check that a client offers its model the server's current tools")
  .usage("[options] (<file> | -- command...)")
  .argument(
    "<file|command...>",
    "a file of convergence evidence, or - for stdin; or, after --, the command that starts an agent",
  )
  .option(
    "--max-age <duration>",
    "the longest that the agent keeps a tool list without a change signal; at most 10s can be tested",
  )
  .option("--withholds <name>", "a TOOL or TOOL.ARGUMENT that the agent keeps from its model; repeatable", repeated)
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
An agent gets its server in MCP_URL. For each line on its stdin, it prints the tools
that it now offers its model, as one line of {"tools": [...]}. It has 20 seconds for
its first answer, and 5 for each later one. Up to ten copies run at once, so they must
not share a port or a lock. Each copy is ended with its whole process group.

After the server changes, the agent has 4 seconds to catch up, or --max-age plus 2 seconds
if that is longer. It is then audited for 2 seconds.

Exit codes for a file: 0 converged, 1 stale or incomplete, 2 bad input, 3 unverifiable.
For an agent: 0 pass, 1 fail, 2 it died, hung or printed something else, 3 unknown.`,
  )
  .action(lazy(() => import("./audit.js")));

program
  .command("pack-wrappers")
  .description("write a small package with only the metrics and tracing wrappers, for a service to install")
  .argument("[folder]", "where to put the tarball", ".")
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./pack-wrappers.js")));

program
  .command("invariants")
  .description("test that a digest program's output changes when a catalog does, and only then")
  .usage("[options] [-- command...]")
  .argument("[command...]", "after --, the program and its arguments (default: the built-in digest)")
  .option("--fields <names...>", "the top-level tool fields that the digest keeps (default: those that `digest` keeps)")
  .option("--exact", "also require exactly the digest that mcp-firedrill computes")
  .option("--seed <n>", "the seed of the generated cases (default: 1)")
  .option("--runs <n>", "generated cases for each invariant (default: 2 for a program, 100 for the built-in digest)")
  .option("--timeout <duration>", "how long the program may take for one input", "10s")
  .option("--json", "print one JSON document")
  .addHelpText(
    "after",
    `
The program reads {"tools": [...]} on stdin and prints a digest. It is started about 200 times,
up to six at once. One input is not JSON, to learn what the program prints when it fails.

Exit codes: 0 pass, 1 an invariant failed or the program crashed on an input,
2 it gave no digest for a plain catalog, or the same digest for every catalog.`,
  )
  .action(lazy(() => import("./invariants.js")));
