import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { monitoringProblems } from "../../check/rules/problems.js";
import { parseExposition } from "../../prometheus/scrape/exposition.js";
import { describeProblems, type MonitoringFinding } from "../../report/findings.js";
import { CONFIG_NAMES } from "../../setup/config/find.js";
import { loadConfig } from "../../setup/config/load.js";
import type { Ask } from "./ask.js";
import { findMonitoringFiles } from "./discover.js";
import { GUESS } from "./draft.js";
import { draftConfig } from "./draft-config.js";
import { portable, takeScrape } from "./scrape.js";
import { workflowFile } from "./workflow.js";

export interface InitOptions {
  sample?: string;
  rules?: string[];
  alertmanager?: string;
}

export interface InitResult {
  findings: MonitoringFinding[];
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  /** Lines of the new firedrill.yaml that are marked as guesses. */
  guesses: number;
}

/** Sets up the current folder. Nothing is written until every question has its answer. */
export async function init(options: InitOptions, ask: Ask): Promise<InitResult> {
  const existing = CONFIG_NAMES.find((name) => existsSync(name));
  const { files, problems } = existing ? { files: [], problems: [] } : await draftFiles(options, ask);
  const result: InitResult = { findings: [], written: [], kept: existing ? [existing] : [], guesses: 0 };
  for (const source of [...files, workflowFile()]) result[create(source) ? "written" : "kept"].push(source.file);
  const guesses = files.at(-1)?.text.split(GUESS).length ?? 1;
  const config = loadConfig();
  const findings = [...problems, ...describeProblems(monitoringProblems(config), config)];
  return { ...result, findings, guesses: guesses - 1 };
}

/** The config comes last. */
async function draftFiles(options: InitOptions, ask: Ask): Promise<{ files: Source[]; problems: MonitoringFinding[] }> {
  const scrape = options.sample === undefined ? undefined : await takeScrape(options.sample);
  const sampled = scrape && { path: scrape.path ?? freeName(), sample: parseExposition(scrape) };
  const found = {
    ...findMonitoringFiles(),
    ...(options.rules && { rules: options.rules.map(portable), templates: [] }),
    ...(options.alertmanager !== undefined && { alertmanager: [portable(options.alertmanager)] }),
  };
  const { text, problems } = await draftConfig(found, sampled, ask);
  const copy = scrape && !scrape.path ? [{ file: sampled!.path, text: scrape.text }] : [];
  return { files: [...copy, { file: CONFIG_NAMES[0]!, text }], problems };
}

function freeName(attempt = 1): string {
  const name = `firedrill.sample${attempt > 1 ? `-${attempt}` : ""}.txt`;
  return lstatSync(name, { throwIfNoEntry: false }) ? freeName(attempt + 1) : name;
}

/** False if the file is already there. */
function create({ file, text }: Source): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw new InputError({
      file,
      message: `cannot be written: ${message}`,
      next: "Check its folder and the permissions.",
    });
  }
}
