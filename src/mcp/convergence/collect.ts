import { remember } from "../../base/memo.js";
import { digestOf, PROJECTION } from "../catalog/digest.js";
import { findToolProblem, isObject, type Tool } from "../catalog/tool.js";
import type { Clock, JsonObject, Message } from "../protocol/wire.js";
import type { Evidence } from "./audit.js";

interface Walk {
  startedAt: string;
  completedAt: string | null;
  pages: NonNullable<Evidence["pages"]>;
  tools: unknown[];
  digest?: string | null;
  /** The cursor that it was given, and has yet to send. */
  awaits?: string | null;
}

/** Clients list the same few catalogs again and again, and the canonical form is slow to make. */
const digests = new Map<string, string>();
const MOST_DIGESTS = 16;
const MOST_SUBSCRIPTIONS = 20;
const MOST_OVERTAKEN_WALKS = 8;

/** Builds convergence evidence from what crosses one client's wire. It keeps no arguments, results or secrets. */
export class EvidenceRecorder {
  #listChanged = false;
  #notificationAt: string | null = null;
  #walk: Walk | undefined;
  /** Those that were unfinished when a later one started, the newest first. */
  #overtaken: Walk[] = [];
  #pagesAwaited = 0;
  #subscriptions: { acknowledgedAt: string; closedAt: string | null }[] = [];

  constructor(
    private readonly clock: Pick<Clock, "now">,
    public protocol: string,
  ) {}

  /** A page has been asked for and has not come, so it is too early to judge. */
  get isWalking(): boolean {
    return this.#pagesAwaited > 0;
  }

  /** What the last walk has brought so far. */
  get discovered(): readonly unknown[] {
    return this.#walk?.tools ?? [];
  }

  /** The server promises change signals, but they have no way to arrive. */
  get isDeaf(): boolean {
    return this.#listChanged && !this.#subscriptions.some(({ closedAt }) => closedAt === null);
  }

  /** Notes a request. Call what it returns once, with the result, or with nothing if there was none. */
  requested({ method, params }: Message): (result?: JsonObject) => void {
    if (method === "initialize" || method === "server/discover") return (result) => result && this.opened(result);
    if (method !== "tools/list") return () => {};
    const cursor = typeof params?.cursor === "string" ? params.cursor : null;
    const walk = this.#walkFor(cursor);
    this.#pagesAwaited++;
    return (result) => {
      this.#pagesAwaited--;
      if (!Array.isArray(result?.tools)) return;
      const nextCursor = typeof result.nextCursor === "string" ? result.nextCursor : null;
      const ttlMs = typeof result.ttlMs === "number" ? result.ttlMs : null;
      walk.pages.push({ cursor, nextCursor, ttlMs, receivedAt: this.#now() });
      walk.tools = walk.tools.concat(result.tools);
      delete walk.digest;
      walk.awaits = nextCursor;
      if (nextCursor === null) walk.completedAt = this.#now();
    };
  }

  /** Notes a message from the server. True if it acknowledges a subscription to changes of the tools. */
  heard({ method, params }: Message): boolean {
    if (method === "notifications/tools/list_changed") this.#notificationAt = this.#now();
    const honoured = method === "notifications/subscriptions/acknowledged" ? params?.notifications : undefined;
    return isObject(honoured) && honoured.toolsListChanged === true;
  }

  /** Notes that signals can now arrive. Call what it returns when they no longer can. */
  subscribed(): () => void {
    const subscription = { acknowledgedAt: this.#now(), closedAt: null as string | null };
    this.#subscriptions = [...this.#subscriptions.slice(1 - MOST_SUBSCRIPTIONS), subscription];
    return () => {
      subscription.closedAt ??= this.#now();
    };
  }

  /** The digest of what a client offers its model, or of a listing. Null if it holds something that is no tool. */
  digest(tools: readonly unknown[]): string | null {
    if (tools.some(findToolProblem)) return null;
    const digest = (): string => digestOf(tools as Tool[], this.protocol);
    return remember(digests, this.protocol + JSON.stringify(tools), digest, MOST_DIGESTS);
  }

  evidence(known: Pick<Evidence, "clientDigest" | "serverDigest" | "maxAgeMs">): Evidence {
    const walk = this.#walk;
    if (walk && walk.pages.length > 0) walk.digest ??= this.digest(walk.tools);
    return {
      protocolVersion: this.protocol,
      listChanged: this.#listChanged,
      observedAt: this.#now(),
      notificationAt: this.#notificationAt,
      discoveryStartedAt: walk?.startedAt ?? null,
      discoveryCompletedAt: walk?.completedAt ?? null,
      pages: walk ? [...walk.pages] : null,
      projection: PROJECTION,
      discoveredDigest: walk?.digest ?? null,
      subscriptions: this.#subscriptions.map((subscription) => ({ ...subscription })),
      ...known,
    };
  }

  /** Notes the result of an opening. */
  opened({ protocolVersion, capabilities }: JsonObject): void {
    if (typeof protocolVersion === "string") this.protocol = protocolVersion;
    const tools = isObject(capabilities) ? capabilities.tools : undefined;
    this.#listChanged = isObject(tools) && tools.listChanged === true;
  }

  /** Walks can overlap, as after two signals. A page of an earlier one must not pass for a loop in the last. */
  #walkFor(cursor: string | null): Walk {
    if (cursor === null || !this.#walk) {
      const unfinished = [this.#walk ?? [], this.#overtaken].flat().filter(({ completedAt }) => completedAt === null);
      this.#overtaken = unfinished.slice(0, MOST_OVERTAKEN_WALKS);
      this.#walk = { startedAt: this.#now(), completedAt: null, pages: [], tools: [] };
      return this.#walk;
    }
    const walk = [this.#walk, ...this.#overtaken].find(({ awaits }) => awaits === cursor) ?? this.#walk;
    walk.awaits = null;
    return walk;
  }

  #now(): string {
    return new Date(this.clock.now()).toISOString();
  }
}
