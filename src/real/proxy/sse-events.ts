// Server-sent events as Latin-1 text, so that one that is passed on keeps its very bytes.
import { decodeBody } from "../../mcp/protocol/encode.js";
import type { Message } from "../../mcp/protocol/wire.js";

const EVENT_END = /(?:\r\n|\r(?!\n)|\n){2}/g;
const DATA_LINE = /^data:? ?([^\r\n]*)(?:\r\n|\r|\n)/gm;

/** The length of the first whole event, which doesn't end before `from`, or 0 if there is none yet. */
export function eventLength(text: string, from = 0): number {
  EVENT_END.lastIndex = from;
  return EVENT_END.test(text) ? EVENT_END.lastIndex : 0;
}

export function endsEvent(text: string): boolean {
  return /(?:\r\n\r\n|\n\n|\r\r)$/.test(text);
}

export function messageIn(event: string): Message | undefined {
  const data = [...event.matchAll(DATA_LINE)].map(([, line]) => line).join("\n");
  return decodeBody(Buffer.from(data, "latin1").toString()).message;
}

/** The same event, with its id and type, around another message. */
export function withMessage(event: string, message: Message): string {
  const lines = [`data: ${Buffer.from(JSON.stringify(message)).toString("latin1")}\n`];
  return event.replace(DATA_LINE, () => lines.pop() ?? "");
}
