// Which files some work read or looked for, and when they change. It polls: that sees a save by rename, a link that is
// pointed elsewhere, a folder that comes back and a network drive alike, all of which file events miss somewhere.

import { setTimeout as sleep } from "node:timers/promises";
import { orNothing } from "./attempt.js";
import { SECOND } from "./duration.js";
import { READS, SEARCHES, type Search, stampOf } from "./read.js";

const POLL_MS = 50;
/** A large search is repeated less often, so that waiting takes about this share of a core, but at least once a second. */
const MOST_BUSY = 0.1;

/** Gives the paths that are not as they were. */
type Look = () => string[];

export class WatchedFiles {
  readonly #reads = new Map<string, string | undefined>();
  readonly #searches: Look[] = [];

  /** Notes how each file stood just before `work` read it, so that a save meanwhile is a change too. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const onRead = (path: unknown): void => {
      if (!this.#reads.has(path as string)) this.#reads.set(path as string, stampOf(path as string));
    };
    const onSearch = (search: unknown): void => {
      const { find, found } = search as Search;
      this.#searches.push(() => {
        const now = orNothing(find) ?? [];
        if (now.join("\0") === found.join("\0")) return [];
        return [...now.filter((path) => !found.includes(path)), ...found.filter((path) => !now.includes(path))];
      });
    };
    READS.subscribe(onRead);
    SEARCHES.subscribe(onSearch);
    try {
      return await work();
    } finally {
      READS.unsubscribe(onRead);
      SEARCHES.unsubscribe(onSearch);
    }
  }

  /** The paths that have changed, come or gone, once they have stood still for a moment: a save may take several steps. */
  async nextChange(): Promise<string[]> {
    for (let last = "", pause = 0; ; ) {
      await sleep(pause);
      const before = process.cpuUsage();
      const edited = [...this.#reads].flatMap(([path, stamp]) => (stampOf(path) === stamp ? [] : path));
      const changed = [...new Set([...edited, ...this.#searches.flatMap((look) => look())])];
      const state = changed.map((path) => `${path} ${stampOf(path)}`).join("\n");
      if (state !== "" && state === last) return changed;
      last = state;
      const { user, system } = process.cpuUsage(before);
      pause = state === "" ? Math.min(Math.max(POLL_MS, (user + system) / 1000 / MOST_BUSY), SECOND) : POLL_MS;
    }
  }
}
