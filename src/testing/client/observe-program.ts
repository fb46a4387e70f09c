// A team's agent program before a scenario's fake, on loopback and the real clock. Minutes shrink to seconds.
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { MCP_PATH } from "../../../fakes/exchange.js";
import { createHttpServer } from "../../../fakes/http-server.js";
import { applyChange } from "../../../fakes/timeline.js";
import { SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { audit, type Evidence, toMilliseconds } from "../../mcp/convergence/audit.js";
import { isSame } from "../../mcp/convergence/fields.js";
import { realClock } from "../../mcp/protocol/real/clock.js";
import { listenOn } from "../../mcp/protocol/real/listen.js";
import type { Send } from "../../mcp/protocol/wire.js";
import { AgentProgram } from "../../real/agent-program.js";
import { startLiveFake } from "../../real/live-fake.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { hasRead, type Look, Tap } from "./tap.js";
import type { Observer, Unspoken } from "./trial.js";

const PAUSE = 250;
/** A program may connect and list in the background. */
const FIRST_LISTING_WITHIN = 5 * SECOND;
/** Before a change, for a notification stream that opens in the background. */
const SETTLE = SECOND;
/** After a change, a program has this long to catch up, unless its policy gives it longer. */
const GRACE = 4 * SECOND;
const WATCH = 2 * SECOND;
const FEWEST_LOOKS = 2;
/** A listing that is under way gets this long to finish before it is judged. */
const WALK_DEADLINE = 3 * SECOND;
/** A program that lists for each answer, and never to the end, is not waited for. */
const MOST_WALKS = 4;
/** A program that has been refused has this long to try another protocol version. */
const FALLBACK_WITHIN = 6 * SECOND;

/** Loading is what takes CPU. If every copy loaded at once, none might make its deadline. */
const loading = pLimit(Math.max(4, availableParallelism()));

export interface ProgramOptions {
  command: string[];
  /** Its refresh policy, with the slack that a listing needs. */
  maxAgeMs: number | null;
  signal: AbortSignal;
}

interface Session {
  look(stage: Look["stage"]): Promise<Look>;
  /** Looks again and again, for this long and until `isDone`. */
  lookFor(ms: number, stage: Look["stage"], isDone?: (looks: Look[]) => boolean): Promise<Look[]>;
  deploy(): void;
  /** Its look after a late signal, if it gets one and lists. */
  remind(last: Look): Promise<Look[]>;
}

/** Each program that it starts gets the same URL, which may be part of how the program names tools. */
export async function programObserver(options: ProgramOptions): Promise<Observer & { close(): void }> {
  let current: Send;
  const server = createHttpServer((request, respond) => current(request, respond));
  const url = (await listenOn(server, "0")) + MCP_PATH;
  const attend = <T>(setup: Setup, action: (session: Session) => Promise<T>): Promise<T | Unspoken> =>
    withProgram(options, url, setup, (send) => (current = send), action).finally(() => server.closeAllConnections());
  return {
    watch: ({ setup }) =>
      attend(setup, async ({ lookFor, deploy, remind }) => {
        const first = await lookFor(SETTLE, "new");
        deploy();
        // With no change to catch up on, it is judged throughout, which holds it to the whole of its policy.
        const stage = setup.changes.length > 0 ? "catching up" : "judged";
        const waiting = await lookFor(Math.max(GRACE, options.maxAgeMs ?? 0), stage);
        const judged = await lookFor(WATCH, "judged", (looks) => looks.length >= FEWEST_LOOKS);
        return [...first, ...waiting, ...judged, ...(await remind(judged.at(-1)!))].map((look) => ({
          ...look,
          evidence: withoutRace(look.evidence, first),
        }));
      }),
    glance: (setup) => attend(setup, ({ look }) => look("new")),
    close: () => void server.close(),
  };
}

async function withProgram<T>(
  { command, signal }: ProgramOptions,
  url: string,
  setup: Setup,
  serve: (send: Send) => void,
  action: (session: Session) => Promise<T>,
): Promise<T | Unspoken> {
  const fake = startLiveFake({ ...setup, faults: [], changes: [] });
  const tap = new Tap(fake.site, realClock, fake.send);
  let program: AgentProgram | undefined;
  let fallback: NodeJS.Timeout | undefined;

  async function look(stage: Look["stage"]): Promise<Look> {
    const askedAt = realClock.now();
    for (let walks = 0; ; ) {
      const seen = tap.look(stage, await tap.ask(() => program!.tools()));
      const waited = realClock.now() - Math.min(askedAt, toMilliseconds(seen.evidence.discoveryStartedAt));
      if (seen.hasListed) walks++;
      if (audit(seen.evidence).verdict !== "incomplete" || waited > WALK_DEADLINE || walks >= MOST_WALKS) return seen;
      await sleep(PAUSE / 2, undefined, { signal });
    }
  }
  const lookFor: Session["lookFor"] = async (ms, stage, isDone = () => true) => {
    const looks: Look[] = [];
    for (const end = performance.now() + ms; performance.now() < end || !isDone(looks); ) {
      looks.push(await look(stage));
      await sleep(PAUSE, undefined, { signal });
    }
    return looks;
  };
  const lookUntil = async (isSo: (look: Look) => boolean, ms: number): Promise<boolean> => {
    const end = performance.now() + ms;
    const looks = await lookFor(0, "catching up", (looks) => looks.some(isSo) || performance.now() > end);
    return looks.some(isSo);
  };
  const remind: Session["remind"] = async (last) => {
    if (!tap.remind(setup, last) || !(await lookUntil(hasRead, WATCH))) return [];
    await lookUntil(({ offered }) => !isSame(offered, last.offered), GRACE);
    return [await look("reminded")];
  };
  const deploy = (): void => {
    for (const change of setup.changes) if ("replicas" in change) applyChange(change, fake.site);
  };

  try {
    const { answered } = await loading(async () => {
      signal.throwIfAborted();
      const requested = new Promise<void>((resolve) =>
        serve((request, respond) => {
          resolve();
          fallback ??= setTimeout(() => tap.isUnspoken && program!.fail("gave no answer"), FALLBACK_WITHIN);
          return tap.send(request, respond);
        }),
      );
      program = new AgentProgram(command, url, signal);
      const answered = look("new");
      await Promise.race([answered, requested]);
      return { answered };
    });
    const hasTools = ({ offered, discovered }: Look): boolean => offered.length > 0 && discovered.length > 0;
    if (!hasTools(await answered)) await lookUntil(hasTools, FIRST_LISTING_WITHIN);
    return tap.isUnspoken ? { complaint: "" } : await action({ look, lookFor, deploy, remind });
  } catch (error) {
    if (error instanceof InputError && tap.isUnspoken) return { complaint: error.message };
    throw error;
  } finally {
    clearTimeout(fallback);
    await program?.stop();
  }
}

/**
 * Clients open their stream and list at the same moment, and chance decides which arrives first. A stream that was open
 * before anything changed has missed nothing, so it counts from the first listing.
 */
function withoutRace(evidence: Evidence, beforeChange: Look[]): Evidence {
  const { observedAt, discoveryStartedAt } = beforeChange.at(-1)!.evidence;
  const [first, ...others] = evidence.subscriptions ?? [];
  const at = toMilliseconds(first?.acknowledgedAt);
  if (!(at > toMilliseconds(discoveryStartedAt) && at <= toMilliseconds(observedAt))) return evidence;
  return { ...evidence, subscriptions: [{ ...first, acknowledgedAt: discoveryStartedAt! }, ...others] };
}
