import { packageVersion } from "../../base/package-root.js";
import { allowsWriting, banOn, type Discovery, LIST_NAMES, type ListName, type Manifest } from "../catalog/manifest.js";
import { changesData, type Tool } from "../catalog/tool.js";
import type { Client, McpClientOptions } from "../protocol/client.js";
import { failedResponse, type Response } from "../protocol/response.js";
import { PROTOCOLS, type Protocol } from "../protocol/versions.js";
import type { Clock, Endpoint, Headers, Send } from "../protocol/wire.js";
import { CatalogWatch, isReordered, UNSTABLE_ORDER } from "./catalog-watch.js";
import type { CapabilityChange, Check } from "./check.js";
import { PROBE_NAME } from "./check.js";
import type { ClientProfile } from "./client-profile.js";
import { ProbeContext } from "./context.js";
import { discover, type TokenSource } from "./discover.js";
import { fetchOnce } from "./fetch-once.js";
import type { ProbeFinding } from "./finding.js";
import { Redactor } from "./redact.js";
import { sideChecks } from "./side-checks.js";
import { stillAnswers } from "./survival.js";
import { type SyntheticCall, synthesize } from "./synthetic.js";
import type { ProbeSpans } from "./tracing.js";
import { walk } from "./walk.js";

export interface ProberOptions {
  endpoint: Endpoint;
  clock: Clock;
  random: () => number;
  vantage: string;
  /** The deadline of a whole check, in milliseconds. Closing a session may take a second more. */
  timeout: number;
  /** The version that production uses; else the newest that a manifest allows. An older one is a downgrade. */
  protocol?: Protocol | undefined;
  /** Fail rather than downgrade. */
  pinned?: boolean | undefined;
  token?: TokenSource | undefined;
  headers?: Headers | undefined;
  info?: McpClientOptions["info"] | undefined;
  /** The contracts now accepted: two, during a rollout. */
  manifests?: (() => readonly Manifest[]) | undefined;
  clients?: readonly ClientProfile[] | undefined;
  /** Without it, the `synthetic` of a manifest. */
  call?: SyntheticCall | undefined;
  health?: { live?: string | undefined; ready?: string | undefined } | undefined;
  /** Carries the health requests of a stdio server. */
  send?: Send | undefined;
  /** List prompts, resources and templates even if no manifest names one. */
  everyList?: boolean | undefined;
  /** The milliseconds between side checks. Without it there are none. */
  sideChecksEvery?: number | undefined;
  /** In bytes. A larger response is a finding. */
  sizeBudget?: number | undefined;
  redactor?: Redactor | undefined;
  /** Makes a trace of each check. */
  spans?: ProbeSpans | undefined;
}

export interface ProbeResult {
  check: Check;
  changes: CapabilityChange[];
  discovered?: Discovery | undefined;
  /** Their messages name tools and quote the user's expectations, so redact them before they are shown. */
  findings: ProbeFinding[];
  /** What the server said about the failure. It can hold secrets that nothing would recognise. */
  said?: string | undefined;
  /** The `Retry-After` header of a refusal. */
  retryAfter?: string | undefined;
}

export interface Prober {
  /** `call: false` makes it an instance check, which leaves the synthetic call out. */
  check(options?: { call?: boolean }): Promise<ProbeResult>;
  /** Closes the sessions and processes of the checks that are running, whose results then mean nothing. */
  abandon(): Promise<unknown>;
}

const MOST_DETAIL = 500;

export function createProber(options: ProberOptions): Prober {
  return new Probe(options);
}

class Probe implements Prober {
  private readonly watch: CatalogWatch;
  private readonly redactor: Redactor;
  private readonly info: McpClientOptions["info"];
  private readonly running = new Set<ProbeContext>();
  private newestSeen = "";
  private side = { at: -Infinity, findings: [] as ProbeFinding[] };

  constructor(private readonly options: ProberOptions) {
    this.watch = new CatalogWatch("url" in options.endpoint, options.clients ?? []);
    this.redactor = options.redactor ?? new Redactor();
    this.info = options.info ?? { name: PROBE_NAME, version: packageVersion() };
  }

  async check({ call: mayCall = true } = {}): Promise<ProbeResult> {
    const { endpoint, clock, timeout, headers, pinned, token, random, vantage, health } = this.options;
    const manifests = this.options.manifests?.() ?? [];
    const protocol = this.options.protocol ?? newestAllowed(manifests);
    const clientOptions = { endpoint, clock, timeout, headers, protocol, fallback: !pinned, info: this.info };
    const { spans } = this.options;
    const span = spans?.check(vantage);
    const context = new ProbeContext(clientOptions, this.redactor, span && { spans: spans!, parent: span.context });
    const calls = !mayCall
      ? []
      : this.options.call
        ? [this.options.call]
        : manifests.flatMap(({ synthetic }) => synthetic ?? []);
    const asked = [health?.live, health?.ready].map((url) => (url ? this.askHealth(context, url) : undefined));
    this.running.add(context);
    try {
      const { client, isOpen, discovery, failed, firstFailure } = await discover(context, token, random);
      if (isOpen) this.noteDowngrade(context, client.protocol!);
      const { callFailed, brokeDown } = discovery
        ? await this.exercise(context, client, discovery, calls, manifests)
        : {};
      if (discovery && this.sideChecksAreDue(context)) await this.checkOnTheSide(context, client, discovery);
      const [live, ready] = [await asked[0], await asked[1]];
      await context.closeAll();

      const assessment = discovery && this.watch.assess(discovery, manifests);
      const breach = assessment && breachIn(assessment.findings);
      const unhealthy = [live, ready].find((answer) => answer && answer.outcome !== "ok");
      const cause = failed ?? breach ?? callFailed ?? brokeDown ?? unhealthy;
      for (const { flaw, detail } of [failed, callFailed ?? brokeDown].filter((step) => step !== undefined)) {
        if (flaw) context.note(flaw, detail!, true);
      }
      this.noteSize(context);
      const findings = [...context.findings, ...(assessment?.findings ?? []), ...this.side.findings];
      const outcome = cause?.outcome ?? "ok";
      const check: Check = {
        type: "check",
        startedAt: context.startedAt,
        vantage,
        live: live ? live.outcome === "ok" : context.clients.some(({ heard }) => heard),
        ready: ready ? ready.outcome === "ok" : isOpen,
        contract_ok:
          discovery !== undefined && !breach && (!brokeDown || (callFailed !== undefined && !!ifFatal(brokeDown))),
        synthetic_ok: calls.length > 0 ? discovery !== undefined && !callFailed : null,
        outcome,
        protocol: isOpen ? client.protocol : null,
        tools_digest: assessment?.digest ?? null,
        findings: findings.length === 0 ? [] : [...new Set(findings.map(({ kind }) => kind))],
        firstOutcome: firstFailure?.outcome ?? outcome,
        responseBytes: context.largestResponse,
      };
      if (cause) check.detail = this.redactor.text(cause.detail ?? outcome).slice(0, MOST_DETAIL);
      if ("spawn" in endpoint) check.stdio = client.stdio;
      span?.end(check, {
        "mcp.protocol.version": check.protocol ?? undefined,
        "firedrill.tools_digest": check.tools_digest ?? undefined,
        "firedrill.findings": check.findings,
      });
      const retryAfter = cause?.headers["retry-after"];
      return {
        check,
        changes: assessment?.changes ?? [],
        discovered: discovery,
        findings,
        said: cause?.said,
        retryAfter,
      };
    } catch (error) {
      span?.end({ outcome: "protocol_error" });
      await context.closeAll();
      throw error;
    } finally {
      this.running.delete(context);
    }
  }

  abandon(): Promise<unknown> {
    return Promise.all([...this.running].map((context) => context.closeAll()));
  }

  /** A health URL gets no credentials: it must answer without them, and may be on another host. */
  private async askHealth({ clock, options }: ProbeContext, url: string): Promise<Response> {
    const { endpoint, timeout } = options;
    const send = "url" in endpoint ? endpoint.send : this.options.send!;
    const headers = { "user-agent": `${this.info.name}/${this.info.version}` };
    const answer = await fetchOnce({ verb: "GET", url, headers }, { send, clock, timeout });
    const which = url === this.options.health?.live ? "live" : "ready";
    return answer.outcome === "ok" ? answer : { ...answer, detail: `the ${which} URL: ${answer.detail}` };
  }

  private call(
    context: ProbeContext,
    client: Client,
    { tools }: Discovery,
    calls: SyntheticCall[],
    manifests: readonly Manifest[],
  ): Promise<Response | undefined> | Response | undefined {
    // During a rollout, the call of whichever manifest this replica follows.
    const call = calls.find(({ tool }) => tools.some(({ name }) => name === tool)) ?? calls[0];
    if (!call) return undefined;
    const tool = tools.find(({ name }) => name === call.tool);
    if (!tool) return failedResponse("unknown_tool", `the server lists no tool ${JSON.stringify(call.tool)}`);
    if (manifests.some((manifest) => banOn(tool.name, manifest.tools))) {
      return failedResponse(
        "contract_mismatch",
        `the tool ${JSON.stringify(call.tool)} is forbidden, so it was not called`,
      );
    }
    const entries = manifests.flatMap(({ tools }) => tools.filter(({ name }) => name === tool.name));
    if (changesData(tool) && entries.length > 0 && !entries.some(allowsWriting)) {
      const detail = `the tool ${JSON.stringify(call.tool)} isn't approved to change data, so it was not called`;
      return failedResponse("contract_mismatch", detail);
    }
    return synthesize(context, client, tool, call, this.options.random);
  }

  /** The lists that a manifest needs come before the call and the others after, so that no hang costs another status. */
  private async exercise(
    context: ProbeContext,
    client: Client,
    discovery: Discovery,
    calls: SyntheticCall[],
    manifests: readonly Manifest[],
  ): Promise<{ callFailed: Response | undefined; brokeDown: Response | undefined }> {
    const lists = LIST_NAMES.filter((list) => list !== "tools");
    const needed = lists.filter((list) => manifests.some((manifest) => manifest[list].length > 0));
    const others = this.options.everyList ? lists.filter((list) => !needed.includes(list)) : [];
    let brokeDown = await readLists(context, client, discovery, needed);
    const callFailed = await this.call(context, client, discovery, calls, manifests);
    if (!ifFatal(brokeDown)) brokeDown = (await readLists(context, client, discovery, others)) ?? brokeDown;
    if (calls.length === 0) brokeDown ??= ifFatal(await stillAnswers(context, client, "the listing"));
    return { callFailed, brokeDown };
  }

  private sideChecksAreDue(context: ProbeContext): boolean {
    const every = this.options.sideChecksEvery;
    return every !== undefined && context.timeLeft() > 0 && context.startedAt - this.side.at >= every;
  }

  /** What they find stands until the next ones. */
  private async checkOnTheSide(context: ProbeContext, client: Client, { tools, protocol }: Discovery): Promise<void> {
    const [findings, again] = await Promise.all([sideChecks(context, client), walk(context, client, "tools")]);
    if (!again.failed && isReordered(tools, again.items as Tool[], protocol)) findings.push(UNSTABLE_ORDER);
    this.side = { at: context.startedAt, findings };
  }

  private noteDowngrade(context: ProbeContext, agreed: string): void {
    const expected = context.options.protocol ?? this.newestSeen;
    if (agreed < expected) context.note("protocol_downgrade", `the server speaks ${agreed} instead of ${expected}`);
    if (agreed > this.newestSeen) this.newestSeen = agreed;
  }

  private noteSize(context: ProbeContext): void {
    const { sizeBudget = Infinity } = this.options;
    if (context.largestResponse <= sizeBudget) return;
    context.note(
      "over_size_budget",
      `a response has ${context.largestResponse} bytes, and the budget is ${sizeBudget}`,
    );
  }
}

/**
 * A list that fails stays undefined, which blocks only if a manifest needs it. A broken process always does, and so
 * does an answer that clients refuse.
 */
async function readLists(
  context: ProbeContext,
  client: Client,
  discovery: Discovery,
  lists: Exclude<ListName, "tools">[],
): Promise<Response | undefined> {
  let refused: Response | undefined;
  for (const list of lists) {
    const listed = await walk(context, client, list);
    if (!listed.failed) {
      discovery[list] = listed.items;
      continue;
    }
    const { outcome, flaw, detail } = listed.failed;
    const isRefused = outcome === "invalid_result" || outcome === "contract_mismatch" || flaw === "malformed";
    context.note("list_failed", detail!, isRefused);
    if (ifFatal(listed.failed)) return listed.failed;
    if (isRefused) refused ??= listed.failed;
  }
  return refused;
}

function ifFatal(failed: Response | undefined): Response | undefined {
  return failed?.flaw === "process_exited" || failed?.flaw === "stdout_polluted" ? failed : undefined;
}

export function newestAllowed(manifests: readonly Manifest[]): Protocol | undefined {
  return PROTOCOLS.findLast((known) => manifests.some(({ protocols }) => protocols?.includes(known)));
}

function breachIn(findings: ProbeFinding[]): Response | undefined {
  const [first, ...more] = findings.filter(({ blocking }) => blocking);
  return (
    first &&
    failedResponse("contract_mismatch", `${first.message}${more.length > 0 ? ` (and ${more.length} more)` : ""}`)
  );
}
