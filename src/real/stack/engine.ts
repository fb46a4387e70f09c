// What it takes to run the real programs, whether they are on this machine or in containers.
import { InputError } from "../../base/problem.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { LOOPBACK } from "./loopback.js";

export interface Launch {
  program: "prometheus" | "alertmanager";
  /** It holds the files that the arguments name, by relative paths. */
  folder: string;
  args: string[];
  /** The arguments of a promtool command that has to succeed first. */
  prepare?: string[] | undefined;
}

export interface Running {
  url: string;
  /** Resolves if it ends, with what to say if that was before it was ready. */
  ended: Promise<Error>;
  /** Resolves once nothing of it is left. */
  stop(): Promise<void>;
}

export interface Engine {
  /** Undefined if it can run either. */
  major?: PrometheusMajor;
  /** For the report: "Prometheus 3.5.3 from PATH". */
  describe(major: PrometheusMajor): string;
  start(launch: Launch, major: PrometheusMajor, signal?: AbortSignal): Promise<Running>;
}

/** Each program picks a free port itself, and logs it. A port that we picked could be taken meanwhile. */
export const LISTEN_FLAG = `--web.listen-address=${LOOPBACK}:0`;
export const LISTENING = /msg="Listening on".* address=(127\.0\.0\.1:[1-9]\d*)\s/;

export function failedToStart(program: string, how: string, log: string): InputError {
  const lines = log.trim().split("\n");
  const why = lines.findLast((line) => /level=error|error:/i.test(line)) ?? lines.at(-1);
  return new InputError({
    message: `${program} did not start (${how})${why ? `: ${why}` : ""}`,
    next: `Check that this version of ${program} knows all that your rules and routes use.`,
  });
}
