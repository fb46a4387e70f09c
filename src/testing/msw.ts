// mcp-firedrill/msw: a fake server and its faults, for testing a host that uses `fetch`.
import { HttpResponse, http, type RequestHandler } from "msw";
import type { z } from "zod";
import { FaultErrors } from "../../fakes/custom/errors.js";
import { MCP_PATH, SSE_PATH } from "../../fakes/exchange.js";
import { AUTH_PATHS, RESOURCE_METADATA_PATHS } from "../../fakes/oauth/places.js";
import { seededStreams } from "../../fakes/random.js";
import { HEALTH_PATHS } from "../../fakes/replica.js";
import { applyChange, type Played, playFault } from "../../fakes/timeline.js";
import { InputError } from "../base/problem.js";
import { fetchRequest } from "../mcp/protocol/fetch.js";
import { NOTHING_TO_CANCEL } from "../mcp/protocol/framing.js";
import { realClock } from "../mcp/protocol/real/clock.js";
import type { Clock, Send, Request as WireRequest } from "../mcp/protocol/wire.js";
import { type LiveFake, startLiveFake } from "../real/live-fake.js";
import { MCP_URL } from "../record/network.js";
import { parseConfig } from "../setup/config/load.js";
import { planRuns } from "../setup/scenario/runs.js";
import type { scenarioFile } from "../setup/scenario/schema.js";
import type { Setup } from "../setup/scenario/setup.js";
import { type FaultChoice, type FaultScope, type ScenarioDefinition, scenarioInCode } from "./scenario.js";

type Change = NonNullable<z.input<typeof scenarioFile>["changes"]>[number];

export interface MockOptions extends Pick<ScenarioDefinition, "server" | "credentials"> {
  /** The MCP endpoint. Default: https://mcp.example/mcp. With OAuth, its path must be /mcp. */
  url?: string;
}

export interface StartedFault {
  /** How many exchanges it has altered. If that stays 0 and the test never reads it, `reset()` throws. */
  readonly touched: number;
  /** Ends the fault. Warns if it touched nothing and the test has not read `touched`. */
  lift(): void;
}

/** The test's own timers, fake or real. What is due already happens at once, and what is never due sets no timer. */
const testClock: Clock = {
  now: realClock.now,
  after(ms, action) {
    if (ms === Infinity) return NOTHING_TO_CANCEL;
    if (ms > 0) return realClock.after(ms, action);
    let isDue = true;
    void Promise.resolve().then(() => isDue && action());
    return () => {
      isDue = false;
    };
  },
};

type Started = Played & { name: string; isRead: boolean };

/** A test that has read the count has judged it. */
function isIdle({ isRead, touched }: Started): boolean {
  return !isRead && touched() === 0;
}

function touchedNothing(name: string): string {
  return `the fault "${name}" touched nothing, so the test proves nothing of it. Check that a request reaches the mock while the fault is on, and that its scope fits. If none should, assert that \`touched\` is 0.`;
}

/**
 * A fake as msw handlers, with its streams, `/sse`, health checks and sign-in. Other paths are left to your own handlers.
 * It runs on the test's timers, fake or real, and answers at once unless a fault or `latency` delays it.
 * A stream that a fault resets at once fails `fetch` itself under msw 3, and the reading of the body under msw 2.
 */
export class MockServer {
  readonly url: string;
  /** For `setupServer(...)` or `use(...)`: the endpoint, its health checks and what a sign-in needs. */
  readonly handlers: RequestHandler[];
  /** The requests since the last reset, each with its `verb`, `url`, `headers` and JSON-RPC `message`. */
  requests: WireRequest[] = [];
  readonly #options: Omit<MockOptions, "url">;
  readonly #errors = new FaultErrors();
  #fake: LiveFake;
  #changes: Change[] = [];
  #faults: Started[] = [];
  /** A request's signal stops working once the request is collected, and a stream outlives its handler. */
  readonly #signalled = new WeakMap<AbortSignal, Request>();

  constructor({ url = MCP_URL, ...options }: MockOptions = {}) {
    if (!URL.canParse(url))
      throw new InputError({ message: `"${url}" is not a URL`, next: `Give a whole one, such as ${MCP_URL}.` });
    this.url = url;
    this.#options = options;
    this.#fake = startLiveFake(this.#planned({}), testClock);
    const { origin, pathname } = new URL(url);
    const hasOAuth = this.#fake.site.authorizationServer !== undefined;
    if (hasOAuth && pathname !== MCP_PATH)
      throw new InputError({ message: `tokens are issued only for ${MCP_PATH}`, next: `Use ${origin}${MCP_PATH}.` });
    const others = [
      ...Object.values(HEALTH_PATHS),
      ...(options.credentials ? RESOURCE_METADATA_PATHS : []),
      ...(hasOAuth ? Object.values(AUTH_PATHS) : []),
    ];
    this.handlers = [
      this.#handler(origin + SSE_PATH, SSE_PATH),
      this.#handler(origin + pathname, origin + MCP_PATH),
      ...others.map((path) => this.#handler(origin + path, origin + path)),
    ];
  }

  /** How many streams would get a change signal now. Clients open theirs in the background, so wait for this. */
  get listeners(): number {
    return this.#fake.site.replicas.reduce((sum, { signals }) => sum + signals.listeners, 0);
  }

  /** Holds a fault until it is lifted, or for as long as `for` says. */
  start(entry: FaultChoice & FaultScope): StartedFault {
    const [fault] = this.#planned({ faults: [{ ...entry, at: "0s" }] }).faults;
    const held = { ...this.#errors.watch(fault!), until: entry.for === undefined ? Infinity : fault!.until };
    const played = playFault(held, this.#fake.site.injector, testClock, testClock.now(), seededStreams(1));
    const started = { ...played, name: held.name, isRead: false };
    this.#faults.push(started);
    return {
      get touched() {
        started.isRead = true;
        return played.touched();
      },
      lift: () => {
        played.stop();
        // A test that never resets would not hear of it otherwise. It may yet read `touched`, so this cannot throw.
        void Promise.resolve().then(() => isIdle(started) && process.emitWarning(touchedNothing(started.name)));
      },
    };
  }

  /** Deploys a new release now, as a scenario's `deploy` does. */
  deploy(deployment: Omit<NonNullable<Change["deploy"]>, "approved">): void {
    this.#change({ deploy: deployment });
  }

  /** Returns to the previous release now. */
  rollback(rollout: Omit<NonNullable<Change["rollback"]>, "approved"> = {}): void {
    this.#change({ rollback: rollout });
  }

  /** Sessions and streams are lost. `target` is the whole server, or one replica. */
  restart(target = "server"): void {
    this.#change({ restart: target });
  }

  /** Back to a healthy first release, with no session, stream or request remembered. Throws if a fault threw, or touched nothing. */
  reset(): void {
    for (const replica of this.#fake.site.replicas) replica.stop();
    for (const { stop } of this.#faults) stop();
    const idle = this.#faults.find(isIdle);
    this.#faults = [];
    this.#changes = [];
    this.requests = [];
    this.#fake = startLiveFake(this.#planned({}), testClock);
    this.#errors.throwFirst();
    if (idle) throw new Error(touchedNothing(idle.name));
  }

  #change(entry: Change): void {
    const changes = [...this.#changes, entry];
    const change = this.#planned({ changes }).changes.at(-1)!;
    this.#changes = changes;
    if ("replicas" in change) applyChange(change, this.#fake.site);
  }

  /** As a scenario, so that names and options are checked, and roles filled, exactly as they are there. */
  #planned(part: Pick<ScenarioDefinition, "faults" | "changes">): Setup {
    const scenario = scenarioInCode({
      name: "mock",
      ...this.#options,
      changes: this.#changes,
      ...part,
      expect: ["quiet"],
    });
    const config = parseConfig(undefined, { rules: ["-"] });
    return planRuns([scenario], { ...config, traffic: { ...config.traffic, latency: 0 } }, 1)[0]!.setup;
  }

  /** `inside` is the URL by which the fake knows it. */
  #handler(url: string, inside: string): RequestHandler {
    const send: Send = (request, respond) => {
      this.requests.push(request);
      return this.#fake.send({ ...request, url: inside + new URL(request.url).search }, respond);
    };
    // A predicate, because msw would read a `:` or `*` in a path as a pattern.
    return http.all(
      ({ request }) => request.url.split("?", 1)[0] === url,
      async ({ request }) => {
        this.#signalled.set(request.signal, request);
        try {
          return await fetchRequest(send, request.clone(), request.signal);
        } catch (error) {
          if (request.signal.aborted || (error as Error).message === "fetch failed") return HttpResponse.error();
          throw error;
        }
      },
    );
  }
}
