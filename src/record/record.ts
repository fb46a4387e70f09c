import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { type InstallTimers, VirtualTime } from "./clock.js";
import { loadSdks, play, warmUpTime } from "./play.js";

/** A recording holds only times since its start. Dates this early stay small integers, which V8 need not allocate. */
const EARLY_DATE = Date.UTC(1970, 0, 2);

/** Plays a set-up in virtual time. By default it replaces this thread's timers meanwhile, so it belongs in a worker. */
export async function record(setup: Setup, install?: InstallTimers, origin = EARLY_DATE): Promise<Recording> {
  const { world, duration } = setup;
  const sdks = await loadSdks(world);
  const time = new VirtualTime(origin - warmUpTime(world), install);
  try {
    const { finish, agents } = play(setup, time, origin, sdks);
    // What is in flight at the end has to finish too, or it would be missing from the last in-flight gauges.
    await time.runUntil(origin + duration + Math.max(...world.agents.map(({ timeout }) => timeout)));
    for (const { host } of agents) host.release();
    return finish();
  } finally {
    time.restore();
  }
}
