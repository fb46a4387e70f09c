// Where a report goes, and the exit code that follows from it.
import { writeText } from "../base/write.js";
import { githubAnnotations } from "../report/github.js";
import { htmlReport } from "../report/html/page.js";
import { junitReport } from "../report/junit.js";
import { markdownReport } from "../report/markdown.js";
import type { Report } from "../report/result.js";
import { terminalReport } from "../report/terminal.js";
import { EXIT, printJson } from "./output.js";

export interface ReportFlags {
  junit?: string;
  html?: string;
  markdown?: string;
  github?: boolean;
  verbose?: boolean;
  json?: boolean;
}

export function deliver(report: Report, flags: ReportFlags, out: NodeJS.WritableStream = process.stdout): void {
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE = "." } = process.env;
  if (flags.junit) writeText(flags.junit, junitReport(report));
  if (flags.html) writeText(flags.html, htmlReport(report));
  if (flags.markdown) writeText(flags.markdown, markdownReport(report));
  if (flags.github ?? GITHUB_ACTIONS === "true") {
    (flags.json ? process.stderr : out).write(githubAnnotations(report, GITHUB_WORKSPACE));
  }
  if (flags.json) printJson({ ...report, scenarios: report.scenarios.map(({ chart: _, ...result }) => result) });
  else out.write(terminalReport(report, flags.verbose, (out as NodeJS.WriteStream).columns));
  process.exitCode = EXIT[report.status];
}

/** So that a report of other files isn't taken for one of these. */
export function emptyReportFiles({ junit, html, markdown }: ReportFlags): void {
  for (const file of [junit, html, markdown]) if (file) writeText(file, "");
}
