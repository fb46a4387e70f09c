// Every command's name, arguments and options. Each command's code loads only when it runs.
import { Command, Option } from "commander";

// biome-ignore lint/suspicious/noExplicitAny: commander passes each command its own arguments
type Action = (...args: any[]) => void | Promise<void>;

export function lazy(load: () => Promise<{ default: Action }>): Action {
  return async (...args) => (await load()).default(...args);
}

export const program = new Command("mcp-firedrill")
  .description("Break an MCP server on purpose, and prove that the right person is told in time.")
  .addHelpText("after", "\nExit codes: 0 pass, 1 fail, 2 bad input or usage, 3 unknown.")
  .exitOverride();

// Alerts under test

// Rules

program
  .command("rules")
  .description("work with Prometheus rule files")
  .command("test")
  .description("run promtool unit-test files, unchanged")
  .argument("<file...>", "test files, or globs of them")
  .addOption(new Option("--prometheus <major>", "whose behaviour to follow").choices(["2", "3"]).default("3"))
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./rules-test.js")));

// Fakes and real servers

// Catalogs

program
  .command("digest")
  .description("fingerprint a catalog")
  .argument("<file>", "a tools/list response or result, an array of tools, or a manifest; - for stdin")
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./digest.js")));

program
  .command("diff")
  .description("explain how a catalog changed, and whether agents will break")
  .argument("<old>", "a tools/list response or result, an array of tools, or a manifest")
  .argument("<new>", "the same")
  .option("--json", "print one JSON document")
  .addHelpText("after", "\nExit codes: 0 nothing is breaking, 1 something is, 2 bad input.")
  .action(lazy(() => import("./diff.js")));

program
  .command("audit")
  .description("say whether a client's tools have converged on the server's")
  .argument("<file>", "convergence evidence; - for stdin")
  .option("--json", "print one JSON document")
  .addHelpText("after", "\nExit codes: 0 converged, 1 stale or incomplete, 2 bad input, 3 unverifiable.")
  .action(lazy(() => import("./audit.js")));

program
  .command("invariants")
  .description("property-test a digest program: ours, or one that reads {tools} on stdin and prints a digest")
  .usage("[options] [-- command...]")
  .argument("[command...]", "the program and its arguments, after --")
  .option("--fields <names...>", "the fields that the digest keeps, if not those of projection v1")
  .option("--exact", "also demand the very digest that mcp-firedrill computes")
  .option("--seed <n>", "the seed of the generated cases (default: 1)")
  .option("--runs <n>", "generated cases for each invariant (default: 4 for a program, 100 for ours)")
  .option("--timeout <duration>", "the deadline of each run of the program", "10s")
  .option("--json", "print one JSON document")
  .action(lazy(() => import("./invariants.js")));
