import { type Caller, createExchange, type Hop, MCP_PATH } from "../../fakes/exchange.js";
import type { Injector } from "../../fakes/injector.js";
import { remember } from "../base/memo.js";
import { isModern } from "../mcp/protocol/versions.js";
import { type Body, replyOf, type Send } from "../mcp/protocol/wire.js";
import type { Time } from "./time.js";

/** A name reserved for examples: nothing in a recording ever resolves it. */
export const ORIGIN = "https://mcp.example";
export const MCP_URL = ORIGIN + MCP_PATH;

export const HOP_MS = 1;

const paths = new Map<string, string>();

/** Carries callers' requests into the world. */
export class Network {
  constructor(
    private readonly time: Time,
    private readonly injector: Pick<Injector, "wrap">,
  ) {}

  /** For a caller that runs on callbacks. */
  send(caller: Caller, target: Hop): Send {
    const { clock } = this.time;
    const hop = this.injector.wrap("client", (exchange, respond) => {
      let cancel = clock.after(HOP_MS, () => {
        cancel = target(exchange, respond);
      });
      return () => cancel();
    });
    return (request, respond) => {
      const path =
        request.url === MCP_URL ? MCP_PATH : remember(paths, request.url, () => new URL(request.url).pathname);
      const exchange = createExchange(request, caller, path);
      const cancel = hop(exchange, respond);
      return () => {
        // Before 2026-07-28, a caller that gives up also sends notifications/cancelled.
        exchange.inside.isCancelled = !isModern(exchange.protocol);
        cancel();
      };
    };
  }

  /** For a caller that awaits: time stands still until it has dealt with whatever arrives. */
  awaitedSend(caller: Caller, target: Hop): Send {
    const send = this.send(caller, target);
    return (request, respond) =>
      send(request, (answer) => {
        this.time.wake();
        if ("cut" in answer || !answer.body) respond(answer);
        else respond(replyOf(answer.status, answer.headers, answer.message, this.#delayed(answer.body)));
      });
  }

  /** Each piece of a stream takes a hop too, so that a signal and the listing that it causes never share a moment. */
  #delayed(body: Body): Body {
    return (sink) => {
      let isOpen = true;
      const later = (action: () => void): void => void this.time.awaitedClock.after(HOP_MS, () => isOpen && action());
      const cancel = body({
        data: (chunk) => later(() => sink.data(chunk)),
        end: () => later(() => sink.end()),
        fail: (cause) => later(() => sink.fail(cause)),
      });
      return () => {
        isOpen = false;
        cancel();
      };
    };
  }
}
