// Virtual time in a thread that isn't ours. Replacing the global timers would take over the test runner's and those of
// concurrent tests, and can't be done on top of a test's own fake ones. So each global answers by who is asking.
import { AsyncLocalStorage } from "node:async_hooks";
import * as realTimers from "node:timers";
import FakeTimers from "@sinonjs/fake-timers";
import { digestAtOnce, type InstallTimers } from "../record/clock.js";

const TIMERS = [
  "setTimeout",
  "clearTimeout",
  "setInterval",
  "clearInterval",
  "setImmediate",
  "clearImmediate",
  "Date",
] as const;

const GLOBALS = [...TIMERS, "fetch", "performance"] as const;

type Overrides = Partial<Record<(typeof GLOBALS)[number] | "digest", unknown>>;

/** A set-up file may have faked `Date` before this module loads, and one fake can't extend another. A clone is real. */
const { createClock } = FakeTimers.withGlobal({
  ...realTimers,
  process,
  Date: structuredClone(new Date()).constructor as DateConstructor,
});

const scope = new AsyncLocalStorage<Overrides>();
let openScopes = 0;
let restores: (() => void)[] = [];

/** What `action` installs, or puts in `overrides`, is seen by it and by all that it starts, and by nothing else. */
export async function withScopedGlobals<T>(
  action: (install: InstallTimers, overrides: Overrides) => Promise<T>,
): Promise<T> {
  if (openScopes++ === 0)
    restores = [...GLOBALS.map((name) => divert(globalThis, name)), divert(crypto.subtle, "digest")];
  const overrides: Overrides = {};
  try {
    return await scope.run(overrides, action, (now) => installInto(overrides, now), overrides);
  } finally {
    if (--openScopes === 0) {
      for (const restore of restores) restore();
      // While it is on, every promise of the thread is slower.
      scope.disable();
    }
  }
}

function installInto(overrides: Overrides, now: number): FakeTimers.Clock {
  const clock = createClock(now);
  for (const name of TIMERS) overrides[name] = clock[name];
  overrides.digest = digestAtOnce;
  overrides.performance = new Proxy(performance, {
    get(real, key) {
      const value = key === "now" ? () => clock.now - now : Reflect.get(real, key);
      return typeof value === "function" ? value.bind(real) : value;
    },
  });
  // Nothing to undo: the overrides end with their scope.
  return Object.assign(clock, { uninstall: () => [] });
}

/** An assignment meanwhile, such as that of `vi.useFakeTimers()` in a concurrent test, goes to everyone else. */
function divert(target: object, name: keyof Overrides): () => void {
  const original = Object.getOwnPropertyDescriptor(target, name);
  let outside: unknown = Reflect.get(target, name);
  const get = (): unknown => scope.getStore()?.[name] ?? outside;
  const set = (value: unknown): void => {
    outside = value;
  };
  Object.defineProperty(target, name, { configurable: true, get, set });
  return () => {
    if (Object.getOwnPropertyDescriptor(target, name)?.get !== get) return;
    if (original) Object.defineProperty(target, name, original);
    else Reflect.deleteProperty(target, name);
    if (Reflect.get(target, name) !== outside) Reflect.set(target, name, outside);
  };
}
