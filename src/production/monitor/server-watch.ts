import { MINUTE, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import type { Check } from "../../mcp/probe/check.js";
import { createProber, type ProbeResult, type Prober } from "../../mcp/probe/prober.js";
import { toObservationRecord } from "../../mcp/probe/record.js";
import { Redactor } from "../../mcp/probe/redact.js";
import { connectionTo } from "../../mcp/probe/target.js";
import { NOTHING_TO_CANCEL } from "../../mcp/protocol/framing.js";
import { realClock } from "../../mcp/protocol/real/clock.js";
import type { Cancel, JsonObject } from "../../mcp/protocol/wire.js";
import type { Spans } from "../../model/trace/spans.js";
import { AcceptedManifests } from "./accepted-manifests.js";
import type { Feed } from "./exporter.js";
import type { MonitoredServer } from "./monitor-config.js";

export type Log = (entry: JsonObject) => void;

interface Vantage {
  name: string;
  prober: Prober;
  last?: Check;
  calledAt: number;
  cancel: Cancel;
  running?: Promise<void>;
}

const FINDINGS_LOGGED = 20;
const LONGEST_BACK_OFF = 5 * MINUTE;

/** Checks one server on its schedule, from each of its vantage points. */
export class ServerWatch {
  readonly manifests: AcceptedManifests | undefined;
  readonly environment: string;
  /** Set by `start`. */
  feed!: Feed;
  private readonly redactor = new Redactor();
  private readonly vantages: Vantage[];
  private isStopped = false;

  /** It reads the manifest and the secrets, and does nothing else until it is started. It may take a rollout over from `before`. */
  constructor(
    readonly server: MonitoredServer,
    ownVantage: string,
    private readonly log: Log,
    spans?: Spans,
    before?: ServerWatch,
  ) {
    const { manifest, rollout } = server;
    if (before && before.server.manifest === manifest && before.server.rollout === rollout)
      this.manifests = before.manifests;
    else if (manifest) this.manifests = new AcceptedManifests(manifest, rollout, realClock);
    this.environment = server.environment ?? this.manifests?.current.environment ?? "production";
    this.vantages = server.vantages.map(({ name = ownVantage, target }) => {
      const prober = createProber({
        ...connectionTo(target, this.redactor),
        spans: spans?.about(server.name),
        vantage: name,
        manifests: () => this.manifests?.list() ?? [],
        sideChecksEvery: server.sideChecks === false ? undefined : server.sideChecks,
      });
      return { name, prober, calledAt: -Infinity, cancel: NOTHING_TO_CANCEL };
    });
    if (new Set(this.vantages.map(({ name }) => name)).size < this.vantages.length) {
      const message = `the server "${server.name}" has a vantage "${ownVantage}", which is the monitor's own name`;
      throw new InputError({ message, next: "Rename one of them." });
    }
  }

  /** The catalog that the last check saw at the server's own address, for agents to hold theirs against. */
  digest(): JsonObject | undefined {
    const last = this.vantages[0]?.last;
    if (!last?.tools_digest) return undefined;
    const { tools_digest, protocol, startedAt } = last;
    return { server: this.server.name, tools_digest, protocol, age_ms: realClock.now() - startedAt };
  }

  start(feed: Feed, delay: number): void {
    this.feed = feed;
    for (const vantage of this.vantages) this.schedule(vantage, delay);
  }

  /** Gives the checks that are running this long to end, and then closes their sessions and processes. */
  async stop(grace: number): Promise<void> {
    this.isStopped = true;
    for (const { cancel } of this.vantages) cancel();
    let stopTimer = NOTHING_TO_CANCEL;
    const impatience = new Promise<void>((resolve) => {
      stopTimer = realClock.after(grace, resolve);
    });
    await Promise.race([Promise.all(this.vantages.map(({ running }) => running)), impatience]);
    stopTimer();
    await Promise.all(this.vantages.map(({ prober }) => prober.abandon()));
  }

  private schedule(vantage: Vantage, delay: number): void {
    if (this.isStopped) return;
    vantage.cancel = realClock.after(Math.max(0, delay), () => {
      vantage.running = this.check(vantage);
    });
  }

  private async check(vantage: Vantage): Promise<void> {
    const { interval, callInterval = 0 } = this.server;
    const startedAt = realClock.now();
    // While anything fails every check makes the call, so that a failure never hides behind an instance check.
    const call = vantage.last?.outcome !== "ok" || startedAt - vantage.calledAt > callInterval - interval / 2;
    if (call) vantage.calledAt = startedAt;
    let probed: ProbeResult;
    try {
      this.reloadManifest();
      probed = await vantage.prober.check({ call });
    } catch (error) {
      probed = crashed(vantage, startedAt, this.redactor.text(String(error)));
    }
    if (this.isStopped) return;
    this.publish(vantage, probed);
    const rest = interval - Math.max(0, realClock.now() - startedAt);
    this.schedule(vantage, Math.max(rest, backOffAfter(probed)));
  }

  private reloadManifest(): void {
    const before = this.manifests?.problem;
    const server = this.server.name;
    if (this.manifests?.reload()) this.log({ event: "manifest_reloaded", server });
    const problem = this.manifests?.problem;
    if (problem && problem !== before)
      this.log({ event: "manifest_refused", server, detail: this.redactor.text(problem) });
  }

  private publish(vantage: Vantage, probed: ProbeResult): void {
    const isHeeded = (kind: string): boolean => !this.server.ignore?.includes(kind);
    const check = { ...probed.check, findings: probed.check.findings?.filter(isHeeded) };
    const gist = (of?: Check): string =>
      JSON.stringify([of?.outcome, of?.live, of?.ready, of?.protocol, of?.tools_digest, of?.findings]);
    if (gist(check) !== gist(vantage.last)) {
      const findings = probed.findings.filter(({ kind }) => isHeeded(kind));
      const about = { server: this.server.name, environment: this.environment };
      const record = toObservationRecord({ ...probed, findings }, about, this.redactor);
      this.log({
        event: "check",
        vantage: vantage.name,
        ...record,
        findings: record.findings.slice(0, FINDINGS_LOGGED),
      });
    }
    vantage.last = check;
    // The contract's gauge has no vantage label, so a good replica must not overwrite what a bad one showed.
    const contract_ok = this.vantages.every(({ last }) => last?.contract_ok !== false);
    this.feed.event({ ...check, contract_ok, at: realClock.now() });
    for (const change of probed.changes) this.feed.event(change);
  }
}

/** A check that crashed must not leave the last green statuses standing. */
function crashed({ name, last }: Vantage, startedAt: number, error: string): ProbeResult {
  const check: Check = {
    ...{ type: "check", startedAt, vantage: name, outcome: "protocol_error", protocol: null, tools_digest: null },
    ...{ live: false, ready: false, contract_ok: false, synthetic_ok: last?.synthetic_ok === undefined ? null : false },
    detail: `the check crashed, which is a bug in mcp-firedrill: ${error}`,
  };
  return { check, changes: [], findings: [] };
}

function backOffAfter({ check, retryAfter = "" }: ProbeResult): number {
  if (check.outcome !== "rate_limited") return 0;
  const wait = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - realClock.now();
  return Math.min(wait || 0, LONGEST_BACK_OFF);
}
