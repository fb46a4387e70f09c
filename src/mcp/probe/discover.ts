// The part of a check that is safe to repeat: getting a token, opening and listing the tools.
import type { Discovery } from "../catalog/manifest.js";
import { findJsonProblem, type Tool } from "../catalog/tool.js";
import type { Client } from "../protocol/client.js";
import { failedResponse, type Response } from "../protocol/response.js";
import type { ProbeContext } from "./context.js";
import { walk } from "./walk.js";

/** It is given the token that the server has just refused, if any, and may then get another. It throws if it can't. */
export type TokenSource = (refused?: string) => string | undefined | Promise<string | undefined>;

export interface DiscoveryAttempt {
  client: Client;
  isOpen: boolean;
  discovery?: Discovery;
  failed?: Response | undefined;
}

const PAUSE_MS = { least: 100, jitter: 200 };

/** The last attempt, and how the first one failed if there were two. */
export async function discover(
  context: ProbeContext,
  token: TokenSource | undefined,
  random: () => number,
): Promise<DiscoveryAttempt & { firstFailure?: Response }> {
  const unavailable = token && (await takeToken(context, token));
  // Even with no token, the attempt shows whether the server is live.
  const first = await attempt(context);
  if (unavailable) return { client: first.client, isOpen: false, failed: unavailable };
  const { failed } = first;
  if (!failed || context.timeLeft() < 2 * (PAUSE_MS.least + PAUSE_MS.jitter)) return first;
  const refused = failed.status === 401 ? context.token : undefined;
  if (token && refused) {
    if ((await takeToken(context, token, refused)) || context.token === refused) return first;
  } else if (!mayPass(failed)) return first;

  await new Promise<void>((resolve) => context.clock.after(PAUSE_MS.least + random() * PAUSE_MS.jitter, resolve));
  const second = await attempt(context);
  if (refused && second.failed?.status === 401) {
    context.note("fresh_token_refused", "a new token was refused too: check its audience and issuer", true);
  }
  // A token that has merely expired is no failure, and a retry that ran out of time says less than the first attempt.
  if (refused && !second.failed) return second;
  if (second.failed?.outcome === "timeout") return first;
  context.note("retried", `the first attempt failed: ${failed.detail}`);
  if (failed.flaw && !second.failed) context.note(failed.flaw, failed.detail!);
  return { ...second, firstFailure: failed };
}

async function takeToken(context: ProbeContext, source: TokenSource, refused?: string): Promise<Response | undefined> {
  try {
    context.token = await source(refused);
    context.redactor.add(context.token);
    return undefined;
  } catch (error) {
    const message = `no token could be obtained: ${(error as Error).message}`;
    context.note("token_unavailable", message, true);
    return failedResponse("auth_invalid_token", message);
  }
}

async function attempt(context: ProbeContext): Promise<DiscoveryAttempt> {
  const client = context.newClient();
  const opened = await client.connect();
  if (opened.outcome !== "ok") return { client, isOpen: false, failed: opened };
  // The client has refused all that the official ones would, so this can only leave a note.
  context.refusalOf(client, "opening", opened.result, "the opening");
  const { info, capabilities, instructions } = client.server!;
  const flaw = findJsonProblem(capabilities) ?? findJsonProblem(instructions);
  if (flaw) return { client, isOpen: false, failed: failedResponse("invalid_result", `the opening: ${flaw.message}`) };
  const listed = await walk(context, client, "tools");
  if (listed.failed) return { client, isOpen: true, failed: listed.failed };
  const tools = listed.items as Tool[];
  const discovery = {
    protocol: client.protocol!,
    serverInfo: info,
    capabilities,
    instructions,
    tools,
    ttlMs: listed.ttlMs,
  };
  return { client, isOpen: true, discovery };
}

function mayPass({ flaw, status }: Response): boolean {
  return (
    flaw === "unreachable" || flaw === "stream_truncated" || flaw === "session_lost" || status === 502 || status === 503
  );
}
