import type { Caller } from "../../fakes/exchange.js";
import type { Release } from "../../fakes/release.js";
import { MINUTE, SECOND } from "../base/duration.js";
import type { Tool } from "../mcp/catalog/tool.js";
import { isModern } from "../mcp/protocol/versions.js";
import type { Cancel } from "../mcp/protocol/wire.js";
import type { AgentLog } from "../model/agent/task.js";
import { SIMULATED } from "../model/recording.js";
import type { AgentConfig } from "../setup/scenario/agent-config.js";
import { agentAccess } from "./access.js";
import { Host } from "./agent/host.js";
import { Load } from "./agent/load.js";
import { joiningRuns } from "./agent/runs.js";
import { HOST_VERSION, type Sdk } from "./agent/sdk.js";
import { TaskPicker } from "./agent/task-picker.js";
import type { RecordContext } from "./context.js";
import { tasksFor } from "./tasks.js";

/** Above this many calls a second, each recorded call stands for several. */
export const MOST_CALLS_A_SECOND = 2;
/** One task this often goes through the SDK client instead of the wire-level one. */
const SDK_CALL_EVERY = 10 * MINUTE;
/** A fault that waits for single calls gets this many with each recorded one. They are slow to play. */
const MOST_SINGLES = 3;
/** By then a healthy host has filled its registry. */
const READY_AFTER = 5 * SECOND;

/** One agent of the scenario: its host, and the traffic that it stands for. */
export class SimulatedAgent {
  readonly host: Host;
  readonly #loads: Load[];
  #turn = 0;
  readonly #loadCaller: Caller;
  readonly #picker: TaskPicker;
  #offered: Tool[] = [];
  #approved: Release;
  #stopTraffic: Cancel | undefined;

  constructor(
    readonly agentConfig: AgentConfig,
    private readonly context: RecordContext,
    private readonly releases: Release[],
    sdk: Sdk,
  ) {
    const { world, time, recorder, streams } = context;
    const { protocol, transport } = world;
    const { name, workflow } = agentConfig;
    const newCaller = (isLoad: boolean): Caller => ({
      actor: "agent",
      name,
      workflow,
      transport,
      client: `${name}/${HOST_VERSION}`,
      weight: 1,
      isLoad,
      isUnrecorded: false,
    });
    const caller = newCaller(false);
    this.#approved = world.server.release;
    this.#picker = new TaskPicker(streams(`${name}/tasks`)());
    recorder.event({ type: "target", exporter: "agent", instance: name, up: true, workflow, ...SIMULATED });
    this.#offer([]);

    this.#loadCaller = newCaller(true);
    const access = agentAccess(context, sdk, caller, this.#loadCaller);
    this.host = new Host({
      agentConfig,
      protocol,
      createSdkClient: sdk.createSdkClient,
      endpoint: access.host,
      credentials: access.credentials,
      clock: time.awaitedClock,
      agentLog: this.#logFor(caller),
      onTools: (tools) => this.#offer(tools),
    });
    const agentLog = this.#logFor(this.#loadCaller);
    // A session stays on its replica, so it takes one for each to spread the traffic.
    this.#loads = Array.from({ length: isModern(protocol) ? 1 : world.server.replicas }, (_, index) => {
      const own = index === 0 ? agentConfig : { ...agentConfig, ping: undefined };
      return new Load({ agentConfig: own, protocol, endpoint: access.load, clock: time.clock, agentLog });
    });
    time.clock.after(READY_AFTER, () => this.setRate(world.rate));
  }

  approve(release: Release): void {
    this.#approved = release;
    this.#picker.tasks = tasksFor(this.#offered, release, this.releases, (purpose) =>
      this.context.site.effects.claim(this.agentConfig.name, purpose),
    );
  }

  /** `rate` is that of all the agents together. */
  setRate(rate: number): void {
    this.#stopTraffic?.();
    if (rate * this.agentConfig.share === 0) return;
    const { time, streams, site } = this.context;
    const weight = Math.ceil(rate / MOST_CALLS_A_SECOND);
    const gap = (SECOND * weight) / (rate * this.agentConfig.share);
    this.#loadCaller.weight = weight;
    let due = time.clock.now() + gap * streams(`${this.agentConfig.name}/arrivals`)();
    let sdkCallDue = due;
    let singles = 0;
    const arrive = (): void => {
      due += gap;
      wait();
      const task = this.#picker.next();
      if (!task) return;
      const isSdkCall = due >= sdkCallDue && this.host.isConnected;
      if (isSdkCall) {
        sdkCallDue = due + SDK_CALL_EVERY;
        time.wake();
        void this.host.perform(task);
      }
      const wanted = this.host.isConnected ? Math.min(site.injector.singlesWanted(this.#loadCaller), MOST_SINGLES) : 0;
      for (let i = 0; i < wanted; i++) {
        time.wake();
        void this.host.perform(this.#picker.next()!);
      }
      singles += wanted;
      // Single calls are part of the traffic, and not added to it.
      if (singles >= weight) singles -= weight;
      else if (!isSdkCall || weight > 1) this.#loads[this.#turn++ % this.#loads.length]!.perform(task);
    };
    const wait = (): void => {
      this.#stopTraffic = time.clock.after(Math.ceil(due) - time.clock.now(), arrive);
    };
    wait();
  }

  #logFor(caller: Caller): AgentLog {
    const { recorder, world, time } = this.context;
    const { name: agent, workflow, runs } = this.agentConfig;
    const agentLog = recorder.agentLogFor(caller, world.protocol);
    if (!runs) return agentLog;
    return joiningRuns(agentLog, runs, time.clock, (event) =>
      recorder.event({ ...event, agent, workflow, weight: caller.weight }),
    );
  }

  #offer(tools: Tool[]): void {
    const { name, workflow } = this.agentConfig;
    this.#offered = tools;
    this.approve(this.#approved);
    this.context.recorder.event({ type: "tools_offered", agent: name, workflow, count: tools.length });
  }
}
