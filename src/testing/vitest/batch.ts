import { EventEmitter, once } from "node:events";
import type { CheckOptions } from "../../check/run/options.js";
import type { Report, ScenarioResult } from "../../report/result.js";
import type { Run } from "../../setup/scenario/runs.js";
import { recordShared } from "../recorder.js";
import { runScenarios } from "../run-scenarios.js";

/** One run of many scenarios, whose results can be awaited one by one, in any order. */
export class Batch {
  /** Rejects if the input is bad. */
  readonly started: Promise<unknown>;
  readonly #report: Promise<Report>;
  readonly #results = new Map<Run, ScenarioResult>();
  readonly #progress = new EventEmitter().setMaxListeners(0);
  #isAbandoned = false;

  constructor(
    private readonly runs: Run[],
    options: CheckOptions,
  ) {
    this.#report = runScenarios(options, {
      plan: () => runs,
      record: recordShared,
      onResult: (one, result) => {
        if (this.#isAbandoned) throw new Error("no test waits for the rest");
        this.#results.set(one, result);
        this.#progress.emit("result");
      },
    });
    this.started = this.#next();
  }

  async resultOf(one: Run): Promise<ScenarioResult> {
    while (!this.#results.has(one)) await this.#next();
    return this.#results.get(one)!;
  }

  /** There is no report if the tests stopped early, as under `--bail`, or if the run itself failed. */
  async end(): Promise<Report | undefined> {
    if (this.#results.size === this.runs.length) return this.#report;
    this.#isAbandoned = true;
    return undefined;
  }

  #next(): Promise<unknown> {
    return Promise.race([once(this.#progress, "result"), this.#report]);
  }
}
