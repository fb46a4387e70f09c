import type { Client } from "../protocol/client.js";
import type { Response } from "../protocol/response.js";
import type { ProbeContext } from "./context.js";

/** Long enough for an exit that an answer sets off, such as an error in work that nobody awaited. */
const LINGER_MS = 250;

/** A process that quits after its work looks healthy until the next request, so this waits a moment and makes one. */
export async function stillAnswers(
  context: ProbeContext,
  client: Client,
  after: string,
): Promise<Response | undefined> {
  if (!("spawn" in client.options.endpoint)) return undefined;
  await new Promise<void>((resolve) => context.clock.after(Math.min(LINGER_MS, context.timeLeft() / 4), resolve));
  const next = await context.ask(client, "tools/list");
  return next.outcome === "ok" ? undefined : { ...next, detail: `after ${after}, ${next.detail}` };
}
