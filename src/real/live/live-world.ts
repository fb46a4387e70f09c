// A set-up on the real clock, with the team's exporters looking at it.
import { outsideCaller } from "../../../fakes/exchange.js";
import { createHttpServer } from "../../../fakes/http-server.js";
import type { Clock } from "../../mcp/protocol/wire.js";
import type { Recording } from "../../model/recording.js";
import { ORIGIN } from "../../record/network.js";
import { loadSdks, play } from "../../record/play.js";
import type { RecordingListener } from "../../record/recorder.js";
import type { ExporterCommand } from "../../setup/config/exporters.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { listenOnLoopback } from "../stack/loopback.js";
import type { Cleanup } from "./cleanup.js";
import { RealTime } from "./real-time.js";
import { TeamExporter } from "./team-exporter.js";

export interface LiveWorld {
  /** The scenario's time 0. */
  origin: number;
  /** It stops with the world. */
  clock: Clock;
  exporters: TeamExporter[];
  finish(): Recording;
}

/** The world wakes now, and its scenario starts `lead` later. */
export async function startWorld(
  setup: Setup,
  lead: number,
  declared: readonly ExporterCommand[],
  cleanup: Cleanup,
  listener?: RecordingListener,
): Promise<LiveWorld> {
  const sdks = await loadSdks(setup.world);
  const time = new RealTime();
  const origin = time.clock.now() + lead;
  const { context, agents, finish } = play(setup, time, origin, sdks, listener);
  cleanup.add(() => {
    time.stop();
    // Nothing of theirs is outside this process, and with time stopped, a goodbye may never be answered.
    for (const { host } of agents) host.close().catch(() => {});
  });

  const exporters: TeamExporter[] = [];
  for (const one of declared) {
    const send = context.network.send({ ...outsideCaller("http"), actor: "probe", name: one.name }, context.site.edge);
    const front = await listenOnLoopback(
      createHttpServer((request, respond) => send({ ...request, url: ORIGIN + request.url }, respond)),
    );
    cleanup.add(front.close);
    const exporter = await TeamExporter.for(one, front.url, setup.world.token);
    exporters.push(exporter);
    // They are the team's monitor, so they stop and start when the scenario's does.
    const timers = setup.changes.flatMap((change) =>
      change.kind === "monitor"
        ? time.clock.after(origin + change.at - Date.now(), () => void exporter.setUp(change.up))
        : [],
    );
    cleanup.add(() => {
      for (const cancel of timers) cancel();
      return exporter.setUp(false);
    });
    await exporter.setUp(true);
  }
  return { origin, clock: time.clock, exporters, finish };
}
