import type { Streams } from "../../fakes/random.js";
import type { Site } from "../../fakes/site.js";
import type { World } from "../setup/scenario/setup.js";
import type { Network } from "./network.js";
import type { Recorder } from "./recorder.js";
import type { Time } from "./time.js";
import type { ScenarioTracing } from "./tracing.js";

/** What the agents and the monitor are wired to. */
export interface RecordContext {
  world: World;
  time: Time;
  /** The clock's time at the scenario's start. */
  origin: number;
  streams: Streams;
  site: Site;
  network: Network;
  recorder: Recorder;
  tracing: ScenarioTracing | undefined;
}
