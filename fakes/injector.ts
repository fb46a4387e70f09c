import { NOTHING_TO_CANCEL } from "../src/mcp/protocol/framing.js";
import { type Answer, type Cancel, type Clock, type Message, replyOf } from "../src/mcp/protocol/wire.js";
import { LAYERS, type Layer } from "../src/model/recording.js";
import { answerNow, type Caller, type Exchange, type Hop, MCP_PATH, passedOn } from "./exchange.js";
import type { Decision, Fault } from "./faults/fault.js";
import { LIST_CHANGED } from "./mcp/signals.js";
import type { ProcessReply } from "./mcp/stdio-output.js";
import type { Random } from "./random.js";
import { type ExchangeScope, isInScope, meetsCaller, sampler } from "./scope.js";

export interface Injection {
  /** How many exchanges it has altered, each by its weight, and messages it has delivered. */
  touched: number;
  lift(): void;
}

interface Active {
  injection: Injection;
  scope: ExchangeScope;
  decide(exchange: Exchange): Decision | undefined;
}

/** How many more exchanges its `times` allows. */
function remaining({ injection, scope }: Pick<Active, "injection" | "scope">): number {
  return (scope.times ?? Infinity) - injection.touched;
}

interface Behind {
  hop: Hop;
  isFelt: ((answer: Answer) => boolean) | undefined;
}

type Respond = (answer: Answer) => void;

/** Carries out the decisions of the faults that are on. Where two meet one exchange, the earlier is the outer. */
export class Injector {
  /** A layer's list is replaced and never changed, as an exchange keeps the one that it met. */
  readonly #layers = new Map(LAYERS.map((layer) => [layer, { active: [] as Active[] }]));

  /** `emit` sends a notification to the clients that listen, and returns how many there were. */
  constructor(
    private readonly clock: Clock,
    private readonly emit: (message: Message) => number,
  ) {}

  /** `isFelt` says which answers the sender can tell from the usual one. Making any other is no touch. */
  wrap(layer: Layer, hop: Hop, isFelt?: (answer: Answer) => boolean): Hop {
    const behind = { hop, isFelt };
    const at = this.#layers.get(layer)!;
    return (exchange, respond) =>
      at.active.length === 0 ? hop(exchange, respond) : this.#pass(at.active, 0, behind, exchange, respond);
  }

  /** How many single calls of this caller's a fault still waits for, because its `times` has no room for a weighted one. */
  singlesWanted(caller: Caller): number {
    if (caller.weight === 1) return 0;
    let wanted = 0;
    for (const layer of this.#layers.values()) {
      for (const active of layer.active) {
        const left = remaining(active);
        if (left < caller.weight && meetsCaller(active.scope, caller)) wanted = Math.max(wanted, left);
      }
    }
    return wanted;
  }

  inject(fault: Fault, options: unknown, given: ExchangeScope, random: Random): Injection {
    const { tool, method, callers, replica, dependency, share, times } = given;
    // One shape for every scope, as each exchange reads it.
    const scope = { tool, method, callers, replica, dependency, share, times } satisfies Record<
      keyof ExchangeScope,
      unknown
    >;
    const layer = this.#layers.get(fault.layer)!;
    let isOn = true;
    const injection: Injection = {
      touched: 0,
      lift: () => {
        if (!isOn) return;
        isOn = false;
        for (const cancel of timers) cancel();
        layer.active = layer.active.filter((active) => active.injection !== injection);
        if (fault.signalsChange) this.emit(LIST_CHANGED);
      },
    };
    const timers = new Set<Cancel>();
    const after: Clock["after"] = (ms, action) => {
      const cancel = this.clock.after(ms, () => {
        timers.delete(cancel);
        action();
      });
      timers.add(cancel);
      return () => timers.delete(cancel) && cancel();
    };
    const emit = (message: Message): void => {
      if (isOn) injection.touched += this.emit(message);
    };
    const intercept = fault.arm(options as never, { clock: { now: () => this.clock.now(), after }, random, emit });
    const isChosen = scope.share === undefined ? undefined : sampler(scope.share, random);
    const decide: Active["decide"] = (exchange) => {
      if (!isOn || exchange.caller.weight > remaining({ injection, scope })) return undefined;
      if ((exchange.path !== MCP_PATH && !fault.everyPath) || !isInScope(scope, exchange)) return undefined;
      return isChosen?.(exchange) === false ? undefined : intercept(exchange);
    };
    layer.active = [...layer.active, { injection, scope, decide }];
    if (fault.signalsChange) this.emit(LIST_CHANGED);
    return injection;
  }

  #pass(faults: Active[], index: number, behind: Behind, exchange: Exchange, respond: Respond): Cancel {
    const { hop, isFelt } = behind;
    const active = faults[index];
    if (!active) return hop(exchange, respond);
    const decision = active.decide(exchange);
    if (!decision) return this.#pass(faults, index + 1, behind, exchange, respond);

    const { delay, answer, request } = decision;
    const isAltered = Boolean(delay || (isFelt ? answer && isFelt(answer) : answer || request));
    const { weight } = exchange.caller;
    if (isAltered) active.injection.touched += weight;
    const proceed = (): Cancel => {
      if (answer) return answerNow(respond, inUsualShape(answer));
      return this.#pass(faults, index + 1, behind, request ? passedOn(exchange, { request }) : exchange, (original) => {
        // Others may have used up its `times` while this one was on its way.
        if (!isAltered && weight > remaining(active)) return respond(original);
        const rewritten = rewrite(decision, original);
        if (rewritten !== original && !isAltered && (isFelt?.(rewritten) ?? true)) active.injection.touched += weight;
        respond(rewritten === original ? original : inUsualShape(rewritten));
      });
    };
    if (!delay) return proceed();
    if (delay === Infinity) return NOTHING_TO_CANCEL;
    let cancel = this.clock.after(delay, () => {
      cancel = proceed();
    });
    return () => cancel();
  }
}

/** What a stdio process does beside its reply must stay with it. */
function inUsualShape(answer: Answer): Answer {
  if ("cut" in answer || (answer as ProcessReply).process) return answer;
  return replyOf(answer.status, answer.headers, answer.message, answer.body);
}

function rewrite(decision: Decision, answer: Answer): Answer {
  if ("cut" in answer) return answer;
  const before = answer.message?.result;
  const result = before && decision.result ? decision.result(before) : before;
  const reply = result === before ? answer : { ...answer, message: { ...answer.message, result } };
  return decision.reply ? decision.reply(reply) : reply;
}
