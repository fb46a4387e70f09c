import type { Exchange, Hop } from "../../../fakes/exchange.js";
import type { Decision, Fault, Interceptor } from "../../../fakes/faults/fault.js";
import { type Injection, Injector } from "../../../fakes/injector.js";
import { LIST_CHANGED, Signals } from "../../../fakes/mcp/signals.js";
import type { Random } from "../../../fakes/random.js";
import { type ExchangeScope, sampler } from "../../../fakes/scope.js";
import { realClock } from "../../mcp/protocol/real/clock.js";
import type { Cancel, Clock, Reply } from "../../mcp/protocol/wire.js";
import { type BlastRadius, isOwn, isSpared, isWithin, keepingWrites, OWN } from "./blast-radius.js";

/** What one fault did to the exchanges that it altered. */
export interface Tally {
  /** How many were the drill's own. */
  own: number;
  /** How many the server got in another form, and answered itself. */
  real: number;
  /** How many had something done to them that the server knew nothing of. */
  madeUp: number;
  /** The status with which the server met a spoilt request, where that was a failure of another kind. */
  oddStatus?: number;
}

/** How much of the real reply the faults must see: its result, or all of it before any is passed on. */
export type Need = "result" | "reply";

/**
 * The fakes' injector, made fit to stand before a real server. Faults keep to the blast radius, an error in one costs
 * no request, and when the last one lifts, all that they held goes on.
 */
export class Chaos extends Injector {
  /** Until this is set, no fault touches anything. */
  radius: BlastRadius | undefined;
  /** Called when the first fault has started, and when the last has lifted. */
  onToggle: (() => void) | undefined;
  /** The clients' open notification streams. */
  readonly signals: Signals;
  /** Called when a fault tells clients that the catalog has changed. */
  onSignal: (() => void) | undefined;
  /** By fault. */
  readonly tallies = new Map<string, Tally>();
  readonly #on = new Set<Injection>();
  readonly #atCalm: Set<() => void>;
  readonly #needs = new WeakMap<Exchange["inside"], Need>();

  constructor(readonly onError: (error: unknown) => void) {
    const signals = new Signals();
    const atCalm = new Set<() => void>();
    super(hurriedClock(atCalm, onError), (message) => {
      // A signal reaches every client, within the blast radius or not, so it may carry nothing.
      if (message.method !== LIST_CHANGED.method) return 0;
      this.onSignal?.();
      return signals.emit(LIST_CHANGED);
    });
    this.signals = signals;
    this.#atCalm = atCalm;
  }

  get isOn(): boolean {
    return this.#on.size > 0;
  }

  override inject(fault: Fault, options: unknown, scope: ExchangeScope, random: Random): Injection {
    const arm: Fault["arm"] = (...given) => this.#restrained(fault, fault.arm(...given), scope, random);
    const injection = super.inject({ ...fault, arm }, options, scope, random);
    const { lift } = injection;
    this.#on.add(injection);
    injection.lift = () => {
      const wasOn = this.#on.delete(injection);
      lift();
      if (this.isOn) return;
      for (const release of [...this.#atCalm]) if (this.#atCalm.delete(release)) release();
      if (wasOn) this.onToggle?.();
    };
    if (this.#on.size === 1) this.onToggle?.();
    return injection;
  }

  liftAll(): void {
    for (const injection of [...this.#on]) injection.lift();
  }

  /** Runs `release` when the last fault lifts. */
  whenCalm(release: () => void): Cancel {
    this.#atCalm.add(release);
    return () => this.#atCalm.delete(release);
  }

  /** Every layer at which a fault can meet this exchange, outermost first, with the real thing behind them. */
  before(real: Hop): Hop {
    const handler = this.wrap("handler", real);
    const endpoint: Hop = (exchange, respond) =>
      (exchange.method !== "" && exchange.request.message?.id !== undefined ? handler : real)(exchange, respond);
    const server = this.wrap("client", this.wrap("edge", this.wrap("http", endpoint)));
    const dependency = this.wrap("dependency", real);
    return (exchange, respond) => (exchange.dependency ? dependency : server)(exchange, respond);
  }

  needOf({ inside }: Exchange): Need | undefined {
    return this.#needs.get(inside);
  }

  #restrained(fault: Fault, intercept: Interceptor, { times }: ExchangeScope, random: Random): Interceptor {
    const { radius } = this;
    if (!radius) return () => undefined;
    const isChosen = sampler(radius.share ?? 1, random);
    return (exchange) => {
      const { client } = exchange.caller;
      // The few exchanges that `times` allows are for those whom the team's monitoring watches.
      if (!isWithin(radius, fault, exchange) || (times !== undefined && isOwn(client))) return undefined;
      // The drill's probe is there to see the fault.
      if (!client.startsWith(OWN.probe) && !isChosen(exchange)) return undefined;
      const wanted = this.#orElse(undefined, () => intercept(exchange));
      const decision = wanted && keepingWrites(radius, exchange, wanted);
      return decision && !isSpared(radius, exchange, decision)
        ? this.#carried(fault.name, decision, exchange)
        : undefined;
    };
  }

  #carried(name: string, given: Decision, exchange: Exchange): Decision {
    const tally = this.tallies.get(name) ?? { own: 0, real: 0, madeUp: 0 };
    this.tallies.set(name, tally);
    const spoilt = this.#orElse(undefined, () => given.spoil?.(exchange.request));
    const decision = spoilt ? { request: spoilt, reply: refusalOr(given.answer as Reply, tally) } : given;
    const { delay, answer, request, result, reply } = decision as Decision;
    let isUncounted = true;
    const count = (): void => {
      if (!isUncounted) return;
      isUncounted = false;
      if (isOwn(exchange.caller.client)) tally.own++;
      if (!spoilt) tally[request ? "real" : "madeUp"]++;
    };
    const rewriting =
      <Before, After>(rewrite: (value: Before) => After) =>
      (value: Before): Before | After => {
        const rewritten = this.isOn ? this.#orElse<Before | After>(value, () => rewrite(value)) : value;
        if (rewritten !== value) count();
        return rewritten;
      };
    if (delay || answer || request) count();
    if (reply || (result && !this.needOf(exchange))) this.#needs.set(exchange.inside, reply ? "reply" : "result");
    return {
      ...decision,
      // A hold without end would outlive the fault.
      delay: delay && Math.min(delay, Number.MAX_SAFE_INTEGER),
      result: result && rewriting(result),
      reply: reply && rewriting(reply),
    };
  }

  #orElse<T>(fallback: T, attempt: () => T): T {
    try {
      return attempt();
    } catch (error) {
      queueMicrotask(() => this.onError(error));
      return fallback;
    }
  }
}

/** Servers differ in these. */
const LIKE_STATUS: Record<number, number> = { 401: 403, 404: 400 };

/** The server's answer to a spoilt request, if it refused as it should. If not, the fault's own. */
function refusalOr(madeUp: Reply, tally: Tally): (reply: Reply) => Reply {
  return (reply) => {
    const { status, message } = reply;
    const isRefusal =
      madeUp.status >= 400
        ? status === madeUp.status || status === LIKE_STATUS[madeUp.status]
        : status === 400 || status === 404 || (status < 300 && Boolean(message?.error ?? message?.result?.isError));
    tally[isRefusal ? "real" : "madeUp"]++;
    if (!isRefusal && status >= 400 && status !== 405) tally.oddStatus = status;
    return isRefusal ? reply : madeUp;
  };
}

/** Its timers are also in `pending`, from where they can be run early. */
function hurriedClock(pending: Set<() => void>, onError: (error: unknown) => void): Clock {
  return {
    now: realClock.now,
    after(ms, action) {
      const cancel = (): void => {
        pending.delete(run);
        stopTimer();
      };
      const run = (): void => {
        cancel();
        try {
          action();
        } catch (error) {
          onError(error);
        }
      };
      const stopTimer = realClock.after(ms, run);
      pending.add(run);
      return cancel;
    },
  };
}
