// Runs one experiment at a time between two scrapes, and keeps the record.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/duration.js";
import {
  type Experiment,
  type Interval,
  type Measurements,
  type Rises,
  TRIALS,
  type Trial,
} from "../../check/calibrate/experiment.js";
import type { Response } from "../../mcp/protocol/response.js";
import type { Caller } from "./caller.js";
import type { Dependency } from "./dependency.js";
import type { Pages } from "./pages.js";

/** A server counts a request just after it has answered. */
export const LEAST_WAIT = 150;
const AT_ONCE = 4;

export type Timed = Pick<Response, "outcome" | "status" | "bytes"> & { milliseconds: number };
export type Request = Pick<Experiment, "method" | "tool"> & { verb?: string };

/** Which labels tell replicas apart is known only at the end, so the pages' rises are added up then. */
type Unsummed<T> = Omit<T, "rises" | "held"> & { rounds: Rises[][] };

export class Bench {
  /** How long after a request the pages show it. */
  wait = LEAST_WAIT;
  readonly #idle: Unsummed<Interval>[] = [];
  #experiments: (Unsummed<Experiment> & { sawOpen: boolean })[] = [];
  #rounds: Rises[][] = [];
  #sawOpen = false;
  #sentAt = 0;
  #since = { time: 0, requests: 0, answers: 0 };

  constructor(
    readonly pages: Pages,
    private readonly caller: Caller,
    private readonly dependency: Dependency | undefined,
    readonly signal: AbortSignal,
  ) {}

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal });
  }

  /** Sends `count` requests, a few at once. */
  async send(count: number, request: (turn: number) => Promise<Response>, atOnce = AT_ONCE): Promise<Timed[]> {
    const answers: Timed[] = [];
    await this.caller.renewToken();
    if (this.dependency) this.dependency.isOurs = true;
    this.#sentAt = performance.now();
    let turn = 0;
    const worker = async (): Promise<void> => {
      while (turn < count) {
        this.signal.throwIfAborted();
        const start = performance.now();
        const { outcome, status, bytes } = await request(turn++);
        answers.push({ outcome, status, bytes, milliseconds: performance.now() - start });
      }
    };
    await Promise.all(Array.from({ length: atOnce }, worker));
    return answers;
  }

  /** Scrapes while requests are open. It shows nothing of them if one has ended by then. */
  async look(hasEnded = (): boolean => false): Promise<void> {
    await this.pause(this.wait);
    this.#rounds.push(await this.pages.scrape());
    this.#sawOpen = !hasEnded();
  }

  /** Ends an interval. Unless it is recorded, what was counted in it is no part of any experiment. */
  async close(wait = this.wait): Promise<Unsummed<Interval> & { statuses: number[] }> {
    await this.caller.wire.drain();
    await this.pause(wait);
    const { dependency } = this;
    if (dependency) dependency.isOurs = false;
    const [since, time] = [this.#since, performance.now()];
    this.#since = { time, requests: dependency?.requests ?? 0, answers: dependency?.statuses.length ?? 0 };
    const rounds = [...this.#rounds.splice(0), await this.pages.scrape()];
    return {
      seconds: (time - since.time) / SECOND,
      scrapes: rounds.length,
      rounds,
      dependencyRequests: dependency && this.#since.requests - since.requests,
      statuses: dependency?.statuses.slice(since.answers, this.#since.answers) ?? [],
    };
  }

  async rest(ms: number): Promise<void> {
    this.#idle.push(await this.close(Math.max(ms, this.wait)));
  }

  /** False, with nothing recorded, if the answers are not all alike and as wanted. */
  async record(
    trial: Trial,
    request: Request,
    answers: Timed[],
    isWanted: (answer: Timed) => boolean,
  ): Promise<boolean> {
    const { statuses, ...interval } = await this.close();
    const count = TRIALS[trial];
    const { status, outcome } = answers[0] ?? {};
    const isAlike = (one: Timed): boolean => one.status === status && one.outcome === outcome && isWanted(one);
    if (answers.length !== count || !answers.every(isAlike)) return false;
    const mean = (key: "milliseconds" | "bytes"): number => answers.reduce((sum, one) => sum + one[key], 0) / count;
    const sawOpen = interval.scrapes > 1 && this.#sawOpen;
    // A request that was held gets no answer.
    const answered = statuses.find((one) => statuses.filter((other) => other === one).length >= count) ?? 0;
    const dependencyStatus = (interval.dependencyRequests ?? 0) >= count ? answered : undefined;
    // The proxy sees a timeout before a busy server has logged it and answered. With retries, the call takes longer.
    const abandoned = interval.dependencyRequests === count ? this.dependency!.abandoned : [];
    const gaveUp = abandoned.find(({ came }) => came > this.#sentAt)?.went ?? Infinity;
    const amounts = { milliseconds: mean("milliseconds"), bytes: mean("bytes") };
    this.#experiments.push({
      trial,
      count,
      verb: "POST",
      ...request,
      status: status!,
      dependencyStatus,
      ...amounts,
      leastMilliseconds: Math.min(gaveUp - this.#sentAt, ...answers.map(({ milliseconds }) => milliseconds)),
      ...interval,
      sawOpen,
    });
    return true;
  }

  forget(trial: Trial): void {
    this.#experiments = this.#experiments.filter((one) => one.trial !== trial);
  }

  measurements(protocol: string): Measurements {
    const { families, sum } = this.pages.merged();
    return {
      protocol,
      replicas: this.pages.addresses.filter(({ isGateways }) => !isGateways).length,
      families,
      idle: this.#idle.map(({ rounds, ...interval }) => ({ ...interval, rises: sum(rounds) })),
      experiments: this.#experiments.map(({ rounds, sawOpen, ...experiment }) => ({
        ...experiment,
        rises: sum(rounds),
        held: sawOpen ? sum(rounds.slice(0, 1)) : undefined,
      })),
    };
  }
}
