import type { PrometheusMajor } from "../../prometheus/promql/series.js";
/** The options of the `run` command. */
export interface CheckOptions {
  /** Names, files or folders. None means the shipped library. */
  scenarios?: string[];
  config?: string;
  /** One of the config's `servers`. */
  server?: string;
  rules?: string[];
  alertmanager?: string;
  backend?: "virtual" | "promtool" | "live";
  prometheus?: PrometheusMajor;
  seed?: number;
  baseline?: string;
  updateBaseline?: boolean;
  /** If false, nothing is read from the cache or written to it. */
  cache?: boolean;
  /** If false, no edits are tried for the gaps, which can take many times as long as the run. */
  advice?: boolean;
  /** Gives each result its `chart`. */
  charts?: boolean;
  onProgress?(done: number, total: number, noun?: string): void;
  /** Told how long the live backend will take. */
  onNotice?(text: string): void;
}
