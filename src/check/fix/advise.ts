// From judged runs to the edits that close their gaps, and what the other gaps need.

import type { Cache } from "../../base/cache.js";
import { memo } from "../../base/memo.js";
import type { Place } from "../../base/problem.js";
import { RecorderPool } from "../../record/pool.js";
import { type RecordSetup, recordAll } from "../../record/record-all.js";
import type { Run } from "../../setup/scenario/runs.js";
import type { CaveatReason } from "../judge/caveat.js";
import type { Judgement } from "../judge/judge.js";
import { type Baseline, compareWithBaseline } from "../result/baseline.js";
import { summarizeRun } from "../result/summary.js";
import type { PreparedRuns } from "../run/prepare.js";
import { type RecordedRun, recordedRun } from "../run/recorded-run.js";
import { Draft } from "./draft.js";
import type { EditKind } from "./edit.js";
import { guardRuns, variantsOf } from "./guards.js";
import { type Need, needsOf } from "./needs.js";
import { otherServersGuard } from "./other-servers.js";
import { type Declined, Search, type SearchOptions, type State, type Step } from "./search.js";
import { failures } from "./standing.js";
import { Trials } from "./trials.js";

export interface TriedChange {
  does: EditKind;
  place: Place;
  /** The file's whole text, after the changes before this one, and after this one. */
  before: string;
  after: string;
  /** Set if a tool makes the file, so that the edit belongs in its source. */
  madeFrom: { template?: string } | undefined;
  /** Of the scenarios that it closes, once all changes are made. */
  closes: Judgement[];
  /** What keeps those, or runs that passed before, from a plain pass. */
  doubts: CaveatReason[];
}

export interface Advised {
  changes: TriedChange[];
  open: Map<string, Need>;
  /** Those that pass with the changes, though not on another seed or at another size. */
  fragile: string[];
  /** The plainest repair that was turned down, unless another took its place. */
  declined: Declined | undefined;
  /** With none of the changes made, and with all. */
  first: State;
  final: State;
}

/** Runs with their judgements, and with their recordings where those are still at hand. */
export type Judged = Map<Run, { judgement: Judgement; recorded: RecordedRun | undefined }>;

export interface AdviceOptions extends Pick<SearchOptions, "isNoisy"> {
  /** What the edits must also come through. */
  guards: Run[];
  /** The runs that have been judged already. */
  judged?: ReadonlyMap<Run, { recorded: RecordedRun; judgement: Judgement }>;
  /** A repair that is as quick as this has it is preferred. */
  baseline?: Baseline | undefined;
  record?: RecordSetup;
  onProgress?(done: number, total: number, noun: string): void;
}

const GUARDS_PER_RUN = 3;
/** The controls, and a selection of about twenty scenarios. They take some seconds. */
const FEW_GUARDS = 90;

/** For `run`, which must stay quick. It plays far more than it was asked to only if that is little, and an edit is in sight. */
export async function adviseIfCheap(
  prepared: PreparedRuns,
  seed: number,
  given: Omit<AdviceOptions, "guards" | "judged"> & { judged: Judged },
): Promise<Advised | undefined> {
  const { config, runs } = prepared;
  const guards = guardRuns(config, runs, seed);
  const areFew = guards.length <= runs.length * GUARDS_PER_RUN;
  if (!areFew && guards.length > FEW_GUARDS) return undefined;
  const options = { ...given, guards, judged: await withRecordings(given.judged, given.record, prepared.cache) };
  return areFew || (await isEditInSight(prepared, options)) ? advise(prepared, options) : undefined;
}

async function withRecordings(judged: Judged, record?: RecordSetup, cache?: Cache): Promise<AdviceOptions["judged"]> {
  const missing = [...judged.keys()].filter((run) => !judged.get(run)!.recorded);
  const again = new Map<Run, RecordedRun>();
  for await (const one of recordAll(missing, record, cache)) again.set(one.run, recordedRun(one));
  return new Map([...judged].map(([run, { judgement, recorded = again.get(run)! }]) => [run, { judgement, recorded }]));
}

/** Whether any edit closes a gap, whatever harm it does elsewhere. */
async function isEditInSight(prepared: PreparedRuns, { judged }: Pick<AdviceOptions, "judged">): Promise<boolean> {
  const draft = draftOf(prepared, []);
  const standing = new Map([...(judged?.values() ?? [])].map(({ recorded, judgement }) => [recorded, judgement]));
  const options = { asked: [...standing.keys()], variants: async () => [] };
  return (
    (await new Search({ draft, standing }, new Trials(draft.monitoring, prepared.cache), options).run()).length > 0
  );
}

function draftOf({ runs, config, texts }: PreparedRuns, guards: Run[]): Draft {
  const plans = [...runs, ...guards].map(({ plan }) => plan);
  return new Draft(config, plans, texts);
}

export async function advise(prepared: PreparedRuns, options: AdviceOptions): Promise<Advised> {
  const { runs, cache } = prepared;
  const { guards, judged = new Map(), baseline, isNoisy, onProgress } = options;
  const all = [...runs, ...guards];
  const draft = draftOf(prepared, guards);
  const trials = new Trials(draft.monitoring, cache);
  const pool = new RecorderPool();
  const record: RecordSetup = (setup) => (options.record ?? pool.record.bind(pool))(setup, cache);
  const runOf = new Map<RecordedRun, Run>();
  const standing = new Map<RecordedRun, Judgement>();
  const note = (run: Run, recorded: RecordedRun, judgement: Judgement): void => {
    runOf.set(recorded, run);
    standing.set(recorded, judgement);
    onProgress?.(standing.size, all.length, "runs");
  };
  const play = async (some: Run[]): Promise<void> => {
    for await (const one of recordAll(
      some.filter((run) => !judged.has(run)),
      record,
    )) {
      const recorded = recordedRun(one);
      note(one.run, recorded, await trials.judge(draft.monitoring, recorded));
    }
  };
  try {
    for (const [run, { recorded, judgement }] of judged) note(run, recorded, judgement);
    await play(runs);
    const asked = [...standing.keys()];
    if ([...standing.values()].some((judgement) => failures(judgement).length > 0)) await play(guards);
    const variants = memo(recordVariants(runOf, record));
    const onClosed = (count: number, total: number): void => onProgress?.(count, total + 1, "gaps closed");
    const today = new Date().toISOString().slice(0, 10);
    const isSlower = (judgement: Judgement): boolean =>
      baseline !== undefined &&
      compareWithBaseline(summarizeRun(judgement), baseline, today, prepared.config.intervals.evaluation)?.state ===
        "slower";
    const { seed } = runs[0]!.setup.world;
    const harmsOthers = otherServersGuard(prepared.config, { texts: draft.texts, seed, record, cache, isSlower });
    const search = new Search({ draft, standing }, trials, {
      asked,
      variants,
      isSlower,
      isNoisy,
      harmsOthers,
      onClosed,
    });
    const steps = await search.run();
    const final = steps.at(-1) ?? { draft, standing };
    const open = await needsOf(search.gapsIn(final), final, search.levels, cache);
    const isSettled = (name: string): boolean => open.has(name) || steps.some(({ closes }) => closes.includes(name));
    const fragile = search.openIn({ draft, standing }).filter((name) => !isSettled(name));
    const changes = steps.map((step, i) => triedChange(step, steps[i - 1]?.standing ?? standing, final));
    const repaired = steps.flatMap(({ edit, closes }) => (edit.does.kind === "new_rule" ? [] : closes));
    const declined = search.declined.find(({ mends }) => !mends.some((name) => repaired.includes(name)));
    return { changes, open, fragile, declined, first: { draft, standing }, final };
  } finally {
    onProgress?.(1, 1, "");
    await pool.close();
  }
}

/** Variants that share a world share its healthy run, though they are asked for at different times. */
function recordVariants(
  runOf: Map<RecordedRun, Run>,
  record: RecordSetup,
): (recorded: RecordedRun) => Promise<RecordedRun[]> {
  const known = new Map<string, ReturnType<RecordSetup>>();
  const once: RecordSetup = (setup) =>
    setup.faults.length + setup.changes.length > 0
      ? record(setup)
      : memo(() => record(setup), known)(JSON.stringify(setup));
  return async (recorded) => {
    const found: RecordedRun[] = [];
    for await (const one of recordAll(variantsOf(runOf.get(recorded)!), once)) found.push(recordedRun(one));
    return found;
  };
}

function triedChange(
  { edit, before, draft, standing, closes }: Step,
  previous: State["standing"],
  final: State,
): TriedChange {
  const place = edit.place();
  const closed = [...final.standing]
    .filter(([{ plan }]) => closes.includes(plan.name))
    .map(([, judgement]) => judgement);
  const lost = [...standing]
    .filter(([run, { status }]) => status !== "pass" && previous.get(run)!.status === "pass")
    .map(([, judgement]) => judgement);
  return {
    does: edit.does,
    place,
    before: before.texts.get(place.file)!,
    after: draft.texts.get(place.file)!,
    madeFrom: before.sourceOf(place),
    closes: closed,
    doubts: [
      ...[...closed, ...lost].flatMap(({ checks }) =>
        checks.flatMap(({ caveats = [] }) => caveats.map(({ reason }) => reason)),
      ),
      // `run` also tries a guessed rate at a tenth of it, which was not done here.
      ...draft.monitoring.config.guesses
        .filter(({ about }) => about === "traffic")
        .map((guess) => ({ kind: "guess", guess }) as const),
    ],
  };
}
