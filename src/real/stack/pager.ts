// A pager that wakes nobody: it takes Alertmanager's webhooks, and says what it heard.
import { createHash, timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { z } from "zod";
import { LIMITS } from "../../base/limits.js";
import type { Labels } from "../../prometheus/promql/series.js";

/** Where a receiver that has no integration is pointed, so that what it swallows can be seen. */
export const NOBODY_PATH = "/nobody";

/** One alert in one message. */
export interface ReceivedNotification {
  at: number;
  receiver: string;
  status: "firing" | "resolved";
  labels: Labels;
  delivered?: boolean;
  /** The same for the alerts of one message. Two messages may come in one millisecond. */
  message?: number;
}

const webhook = z.object({
  receiver: z.string(),
  alerts: z.array(z.object({ status: z.enum(["firing", "resolved"]), labels: z.record(z.string(), z.string()) })),
});

/** It isn't listening yet. With a `token`, a sender must present it as a bearer token. */
export function createPager(hear: (heard: ReceivedNotification) => void, token?: string): Server {
  let messages = 0;
  return createServer((request, response) => {
    if (token !== undefined && !isSame(request.headers.authorization ?? "", `Bearer ${token}`))
      return void response.writeHead(401, { connection: "close" }).end();
    const at = Date.now();
    const message = messages++;
    readMessage(request).then(
      ({ receiver, alerts }) => {
        // Alertmanager sends the name quoted as a regular expression.
        const name = receiver.replace(/\\([\\.+*?()|[\]{}^$])/g, "$1");
        for (const alert of alerts)
          hear({ at, message, receiver: name, ...alert, delivered: request.url !== NOBODY_PATH });
        response.end();
      },
      () => response.writeHead(400, { connection: "close" }).end(),
    );
  });
}

async function readMessage(request: IncomingMessage): Promise<z.output<typeof webhook>> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    text += chunk;
    if (text.length > LIMITS.messageBytes) throw new RangeError("the message is too large");
  }
  return webhook.parse(JSON.parse(text));
}

function isSame(given: string, wanted: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(wanted));
}
