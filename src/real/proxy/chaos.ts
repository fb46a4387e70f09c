import type { Exchange, Hop } from "../../../fakes/exchange.js";
import type { Decision, Fault, Interceptor } from "../../../fakes/faults/fault.js";
import { type Injection, Injector } from "../../../fakes/injector.js";
import { Signals } from "../../../fakes/mcp/signals.js";
import type { Random } from "../../../fakes/random.js";
import { type ExchangeScope, sampler } from "../../../fakes/scope.js";
import { realClock } from "../../mcp/protocol/real/clock.js";
import type { Cancel, Clock } from "../../mcp/protocol/wire.js";
import { type BlastRadius, isOwn, isSpared, isWithin, OWN } from "./blast-radius.js";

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
  /** By fault, how many of the exchanges that it altered were the drill's own. */
  readonly ownTouches = new Map<string, number>();
  readonly #on = new Set<Injection>();
  readonly #atCalm: Set<() => void>;
  readonly #needs = new WeakMap<Exchange["inside"], Need>();

  constructor(readonly onError: (error: unknown) => void) {
    const signals = new Signals();
    const atCalm = new Set<() => void>();
    super(hurriedClock(atCalm, onError), (message) => signals.emit(message));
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
      const decision = this.#orElse(undefined, () => intercept(exchange));
      return decision && !isSpared(radius, exchange, decision)
        ? this.#carried(fault.name, decision, exchange)
        : undefined;
    };
  }

  #carried(name: string, decision: Decision, exchange: Exchange): Decision {
    const { delay, answer, request, result, reply } = decision;
    let isUncounted = isOwn(exchange.caller.client);
    const count = (): void => {
      if (isUncounted) this.ownTouches.set(name, (this.ownTouches.get(name) ?? 0) + 1);
      isUncounted = false;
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
