// Another version of a team's files: those at a git revision, or those that another config names.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InputError } from "../../base/problem.js";
import type { Version } from "../../check/backtest/replay.js";
import { loadChain } from "../../check/run/chain.js";
import { filesAt } from "../../prometheus/rules/load.js";
import type { Config } from "../../setup/config/config.js";
import { CONFIG_NAMES } from "../../setup/config/find.js";
import { usage } from "../target-options.js";

export interface ChainFlags {
  config?: string | undefined;
  rules?: string[] | undefined;
  alertmanager?: string | undefined;
}

export interface OtherVersion extends Version {
  /** Puts the revision in place of the folder that it was unpacked in. */
  named(text: string): string;
}

/** What a config or a chain can name. The rest of a large repository stays packed. */
const MAY_BE_READ = /(\.(ya?ml|json|rules?|alerts?|tmpl|tpl|prom|txt|metrics)|(^|\/)[^./]+)$/i;

export function loadOtherVersion(
  against: string,
  flags: ChainFlags,
  { current, read, load }: { current: Config; read: Iterable<string>; load(flags: ChainFlags): Config },
): OtherVersion {
  const isFolder = existsSync(against) && statSync(against).isDirectory();
  const file = isFolder ? CONFIG_NAMES.map((name) => join(against, name)).find(existsSync) : against;
  if (file !== undefined && existsSync(file)) {
    const config = load({ config: file });
    if (config.usesReferenceRules)
      throw new InputError({ file, message: "this config names no rules", next: "Add `rules`." });
    return { ...loadChain(config), config, named: (text) => text };
  }
  if ([...current.rules, current.alertmanager].includes("-"))
    throw usage(
      "standard input has no earlier revision",
      "Render the other version to files, and give --against their config.",
    );
  const { root, folder } = unpack(against, dirname(current.file ?? filesAt(current.rules[0]!)[0]!), [...read]);
  const named = (text: string): string => text.replaceAll(folder + sep, `${against}:`);
  const moved = (path: string): string => {
    const inside = within(root, path);
    return inside === undefined || within(folder, path) !== undefined ? path : join(folder, inside);
  };
  const foreign = current.rules.find((path) => moved(path) === path);
  if (foreign !== undefined)
    throw usage(`${foreign} lies outside the repository, so it has no ${against}`, "Give --against another config.");
  try {
    // Before there was a config, there were the files that it names now.
    const hadConfig = current.file !== undefined && existsSync(moved(current.file));
    const loaded = hadConfig ? load({ ...flags, config: moved(current.file!) }) : current;
    const rules = loaded.usesReferenceRules ? [] : loaded.rules.map(moved).filter((path) => filesAt(path).length > 0);
    const alertmanager = loaded.alertmanager && moved(loaded.alertmanager);
    const config = {
      ...loaded,
      rules,
      alertmanager: alertmanager && existsSync(alertmanager) ? alertmanager : undefined,
    };
    if (rules.length === 0)
      throw usage(
        `${against} has none of the rule files`,
        "If a tool makes them, make that version's too, and give --against their config.",
      );
    return { ...loadChain(config), config, named };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, file: problem.file && named(problem.file) })));
  }
}

/** The way from a real folder down to a path or a glob, if there is one. */
function within(folder: string, path: string): string | undefined {
  let parent = dirname(resolve(path));
  while (!existsSync(parent)) parent = dirname(parent);
  const way = relative(folder, join(realpathSync(parent), relative(parent, resolve(path))));
  return way.split(sep)[0] === ".." || isAbsolute(way) ? undefined : way;
}

/** Through an index of its own, so that the repository is left as it is. */
function unpack(revision: string, near: string, read: string[]): { root: string; folder: string } {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "firedrill-revision-")));
  process.once("exit", () => rmSync(top, { recursive: true, force: true }));
  const folder = join(top, "files");
  const git = (args: string[], cwd = near, input?: string): string => {
    const env = { ...process.env, GIT_INDEX_FILE: join(top, "index") };
    const { status, stdout } = spawnSync("git", args, { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 30 });
    if (status === 0) return stdout;
    throw usage(
      `--against "${revision}" is neither a config nor a revision of a git repository here`,
      "In a shallow clone, fetch it first, as in: git fetch --depth 1 origin main",
    );
  };
  const root = git(["rev-parse", "--show-toplevel"]).trim();
  git(["read-tree", git(["rev-parse", "--verify", "--end-of-options", `${revision}^{tree}`]).trim()], root);
  const wanted = new Set(read.map((file) => within(root, file)?.replaceAll(sep, "/")));
  const files = git(["ls-files", "-z"], root)
    .split("\0")
    .filter((file) => wanted.has(file) || MAY_BE_READ.test(file));
  git(["checkout-index", "-z", "--stdin", `--prefix=${folder}/`], root, files.map((file) => `${file}\0`).join(""));
  return { root, folder };
}
