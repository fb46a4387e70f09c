import type { Hop } from "../../fakes/exchange.js";
import type { Release } from "../../fakes/release.js";
import { MINUTE } from "../base/duration.js";
import type { Manifest } from "../mcp/catalog/manifest.js";
import { audit } from "../mcp/convergence/audit.js";
import { createProber } from "../mcp/probe/prober.js";
import { probeAccess } from "./access.js";
import type { SimulatedAgent } from "./agents.js";
import { approvedManifest } from "./approved.js";
import type { RecordContext } from "./context.js";

/** After an approval, the old contract is accepted beside the new one for this long. */
const ROLLOUT = 10 * MINUTE;
const SIDE_CHECKS_EVERY = 10 * MINUTE;

/** The reference monitor: a probe through the gateway and one at each replica, and the audit of each agent. */
export class ReferenceMonitor {
  #isUp = false;
  #manifests: Manifest[];
  /** The vantage that takes the agents' way. */
  readonly #main: string;
  readonly #vantages: Map<string, Hop>;

  constructor(
    private readonly context: RecordContext,
    private readonly agents: SimulatedAgent[],
  ) {
    const { site, world } = context;
    this.#manifests = [approvedManifest(world, world.server.release)];
    const replicas = world.transport === "stdio" ? [] : site.replicas;
    this.#main = world.transport === "stdio" ? "local" : "gateway";
    this.#vantages = new Map([
      [this.#main, site.edge],
      ...replicas.map(({ name, http }): [string, Hop] => [name, http]),
    ]);
    this.setUp(true);
    for (const [vantage, target] of this.#vantages) {
      this.#probeFrom(vantage, target, false);
      // A scenario's `status` is about the server, whether or not the team's monitor would learn it.
      if (!world.server.monitorCalls) this.#probeFrom(vantage, target, true);
    }
  }

  /** Returns whether that was a change. */
  setUp(up: boolean): boolean {
    if (up === this.#isUp) return false;
    this.#isUp = up;
    for (const instance of this.#vantages.keys())
      this.context.recorder.event({ type: "target", exporter: "monitor", instance, up });
    return true;
  }

  approve(release: Release): void {
    const { world, time } = this.context;
    const outgoing = new Set(this.#manifests);
    this.#manifests = [approvedManifest(world, release), ...outgoing];
    time.clock.after(ROLLOUT, () => {
      this.#manifests = this.#manifests.filter((manifest) => !outgoing.has(manifest));
    });
  }

  #probeFrom(vantage: string, target: Hop, isUnexported: boolean): void {
    const { world, time, origin, streams, recorder, tracing } = this.context;
    const { interval, phase, timeout } = world.probe;
    const caller = {
      actor: "probe",
      name: vantage,
      workflow: "",
      transport: world.transport,
      client: "",
      weight: 1,
      isLoad: false,
      isUnrecorded: isUnexported,
    } as const;
    const prober = createProber({
      ...probeAccess(this.context, caller, target),
      clock: time.awaitedClock,
      random: streams(`${isUnexported ? "own-probe" : "probe"}/${vantage}`),
      vantage,
      timeout,
      protocol: world.protocol,
      clients: world.monitor?.clients,
      sizeBudget: world.monitor?.size_budget,
      sideChecksEvery: SIDE_CHECKS_EVERY,
      spans: tracing?.spans,
      manifests: () => (tracing ? this.#manifests.map((one) => tracing.forProbe(one)) : this.#manifests),
    });
    const untilNext = (): number => interval - mod(time.clock.now() - origin - phase, interval);
    const probe = async (): Promise<void> => {
      const report = this.#isUp ? await prober.check({ call: world.server.monitorCalls || isUnexported }) : undefined;
      if (report && this.#isUp && isUnexported) {
        recorder.event({ ...report.check, vantage: `${vantage}, with a call`, isUnexported });
      } else if (report && this.#isUp) {
        for (const event of [report.check, ...(vantage === this.#main ? report.changes : [])]) recorder.event(event);
        tracing?.log(report);
        if (vantage === this.#main) this.#auditAgents(report.check.tools_digest);
      }
      time.awaitedClock.after(untilNext(), () => void probe());
    };
    time.awaitedClock.after(untilNext(), () => void probe());
  }

  #auditAgents(serverDigest: string | null): void {
    for (const { host, agentConfig } of this.agents) {
      const evidence = host.evidence(serverDigest);
      if (!evidence) continue;
      const { verdict, reason } = audit(evidence);
      this.context.recorder.event({
        type: "audit",
        agent: agentConfig.name,
        workflow: agentConfig.workflow,
        verdict,
        reason,
      });
    }
  }
}

function mod(value: number, divisor: number): number {
  return ((value % divisor) + divisor) % divisor;
}
