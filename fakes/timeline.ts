// A scenario's faults and changes as plain data, and how they are played against a running fake.
import type { Place } from "../src/base/problem.js";
import type { Cancel, Clock } from "../src/mcp/protocol/wire.js";
import { engineFault } from "./custom/fault.js";
import { loadFault } from "./custom/module.js";
import { FAULTS } from "./faults/all.js";
import type { Fault } from "./faults/fault.js";
import type { Injection, Injector } from "./injector.js";
import { LIST_CHANGED } from "./mcp/signals.js";
import type { Streams } from "./random.js";
import type { Release } from "./release.js";
import type { Replica } from "./replica.js";
import type { ExchangeScope } from "./scope.js";
import type { Site } from "./site.js";

/** Times are milliseconds from the scenario's start. */
export interface TimedFault {
  name: string;
  /** One that a test wrote in code. It is a closure, so its set-up can't be sent to a worker. */
  custom?: Fault;
  /** One that is loaded from a user's file. What that code does can change while the set-up stays the same. */
  module?: { url: string; place: Place };
  options: Record<string, unknown>;
  scope: ExchangeScope;
  at: number;
  until: number;
  /** It comes and goes: on for this long, then off for that long. */
  flap?: { on: number; off: number } | undefined;
}

/** `replicas` names those that it happens to. */
export type ServerChange =
  | { kind: "deploy"; replicas: string[]; release: Release; signal: boolean; approved: boolean }
  | { kind: "stop" | "start" | "restart" | "remove"; replicas: string[] }
  | { kind: "rotate_keys"; replicas: [] };

export function definitionOf({ name, custom, module, options }: TimedFault): Fault {
  if (custom) return custom;
  if (module) return engineFault(loadFault(module.url, module.place), module.place);
  const shipped = FAULTS.get(name)!;
  return { ...shipped, ...shipped.traits?.(options as never) };
}

export interface Played {
  touched(): number;
  /** Lifts it now, for good. */
  stop: Cancel;
}

/** `origin` is the clock's time at the scenario's start. */
export function playFault(
  fault: TimedFault,
  injector: Injector,
  clock: Clock,
  origin: number,
  streams: Streams,
): Played {
  const random = streams(`fault/${fault.name}/${fault.at}`);
  const definition = definitionOf(fault);
  const injections: Injection[] = [];
  const at = (time: number, action: () => void): Cancel => clock.after(origin + time - clock.now(), action);
  const start = (from: number): void => {
    const injection = injector.inject(definition, fault.options, fault.scope, random);
    injections.push(injection);
    const end = Math.min(fault.until, from + (fault.flap?.on ?? Infinity));
    const again = end + (fault.flap?.off ?? Infinity);
    cancel = at(end, () => {
      injection.lift();
      if (again < fault.until) cancel = at(again, () => start(again));
    });
  };
  let cancel = at(fault.at, () => start(fault.at));
  return {
    touched: () => injections.reduce((sum, { touched }) => sum + touched, 0),
    stop: () => {
      cancel();
      injections.at(-1)?.lift();
    },
  };
}

/** Returns how many things it altered. `onState` hears of each replica that goes down or comes up. */
export function applyChange(change: ServerChange, site: Site, onState?: (replica: Replica) => void): number {
  if (change.kind === "rotate_keys") {
    site.authorizationServer!.rotateKeys();
    return 1;
  }
  const altered = site.replicas.filter((replica) => {
    if (!change.replicas.includes(replica.name)) return false;
    if (change.kind === "deploy") return JSON.stringify(replica.release) !== JSON.stringify(change.release);
    if (change.kind === "remove") return !replica.isRemoved;
    return replica.up !== (change.kind === "start");
  });
  for (const replica of altered) {
    if (change.kind === "deploy") {
      replica.release = change.release;
      if (change.signal && site.server.listChanged) replica.signals.emit(LIST_CHANGED);
      continue;
    }
    replica.isRemoved = change.kind === "remove";
    if (change.kind !== "start") {
      replica.stop();
      onState?.(replica);
    }
    if (change.kind === "start" || change.kind === "restart") {
      replica.up = true;
      onState?.(replica);
    }
  }
  return altered.length;
}
