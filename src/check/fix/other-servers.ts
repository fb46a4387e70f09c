// The rules and routes are shared, so an edit for one server must come through the other servers' runs too.

import type { Cache } from "../../base/cache.js";
import type { Texts } from "../../base/read.js";
import { type RecordSetup, recordAll } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import { withOthers } from "../../setup/config/servers.js";
import type { Run } from "../../setup/scenario/runs.js";
import type { Judgement } from "../judge/judge.js";
import type { Monitoring } from "../run/monitoring.js";
import { type RecordedRun, recordedRun } from "../run/recorded-run.js";
import { Draft } from "./draft.js";
import { guardRuns } from "./guards.js";
import { reroutesOthers } from "./search.js";
import { isHarmed } from "./standing.js";
import { Trials } from "./trials.js";

interface Context {
  /** The files as they are. */
  texts: Texts;
  seed: number;
  record: RecordSetup;
  cache: Cache | undefined;
  /** Than the baseline allows. */
  isSlower(judgement: Judgement): boolean;
}

/** The result tells whether a draft would cost any other server a pass, or its quiet. */
export function otherServersGuard(config: Config, context: Context): (draft: Draft) => Promise<boolean> {
  const all = [config, ...config.others];
  const guards = config.others.map((other) => new ServerGuard(withOthers(other, all), context));
  return async ({ texts }) => {
    for (const guard of guards) if (await guard.isHarmedBy(texts)) return true;
    return false;
  };
}

class ServerGuard {
  readonly #runs: Run[];
  readonly #original: Monitoring;
  readonly #trials: Trials;
  readonly #verdicts: Map<string, boolean>;
  #standing: [RecordedRun, Judgement][] | undefined;

  constructor(
    private readonly config: Config,
    private readonly context: Context,
  ) {
    this.#runs = guardRuns(config, [], context.seed);
    this.#original = this.#load(context.texts);
    this.#trials = new Trials(this.#original, context.cache);
    this.#verdicts = new Map([[bearingOf(this.#original, context.texts), false]]);
  }

  /** Most edits don't reach this server, and then nothing is played. */
  async isHarmedBy(texts: Texts): Promise<boolean> {
    const monitoring = this.#load(texts);
    const key = bearingOf(monitoring, texts);
    if (!this.#verdicts.has(key)) this.#verdicts.set(key, await this.#isHarmedUnder(monitoring));
    return this.#verdicts.get(key)!;
  }

  #load(texts: Texts): Monitoring {
    const plans = this.#runs.map(({ plan }) => plan);
    return new Draft(this.config, plans, new Map(texts)).monitoring;
  }

  async #isHarmedUnder(monitoring: Monitoring): Promise<boolean> {
    if (reroutesOthers(this.#original, monitoring)) return true;
    const { isSlower } = this.context;
    this.#standing ??= await this.#play();
    for (const [i, [recorded, before]] of this.#standing.entries()) {
      const after = await this.#trials.judge(monitoring, recorded);
      if (!isHarmed(before, after) && (isSlower(before) || !isSlower(after))) continue;
      // The run that turned an edit down is likely to turn down the next.
      this.#standing.unshift(...this.#standing.splice(i, 1));
      return true;
    }
    return false;
  }

  async #play(): Promise<[RecordedRun, Judgement][]> {
    const standing: [RecordedRun, Judgement][] = [];
    for await (const one of recordAll(this.#runs, this.context.record)) {
      const recorded = recordedRun(one);
      standing.push([recorded, await this.#trials.judge(this.#original, recorded)]);
    }
    return standing;
  }
}

/** All in the files that a server's verdicts depend on: the rules that it evaluates, and whatever else is not a rule. */
function bearingOf({ only, ruleSet, routing, stackProblems }: Monitoring, texts: Texts): string {
  const holdsOnlyRules = (file: string): boolean =>
    file !== routing?.file && ruleSet.sources.some((source) => source.file === file);
  return JSON.stringify([
    only.map(({ node, labels, group }) => [node.value, labels, group.name, group.interval, group.queryOffset]),
    stackProblems.map(({ problem }) => problem.message),
    [...texts].filter(([file]) => !holdsOnlyRules(file)),
  ]);
}
