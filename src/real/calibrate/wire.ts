// Carries the experiments' requests. Unlike a client, it reads every answer to its end, so that no server or gateway
// takes an ordinary call for a hang-up.

import { setTimeout as sleep } from "node:timers/promises";
import { NOTHING_TO_CANCEL } from "../../mcp/protocol/framing.js";
import { realSend } from "../../mcp/protocol/real/send.js";
import type { Body, Cancel, Send, Sink } from "../../mcp/protocol/wire.js";

/** A server may leave a stream open after its response. */
const DRAIN_MS = 1000;

export class Wire {
  readonly #open = new Map<Promise<void>, Cancel>();

  readonly send: Send = (request, respond) => {
    let sink: Sink | undefined;
    let cut = NOTHING_TO_CANCEL;
    const body: Body = (reader) => {
      sink = reader;
      return () => {
        sink = undefined;
      };
    };
    const ended = new Promise<void>((done) => {
      cut = realSend(request, (answer) => {
        respond("cut" in answer ? answer : { ...answer, body });
        if ("cut" in answer) return done();
        answer.body!({
          data: (chunk) => sink?.data(chunk),
          end: () => done(sink?.end()),
          fail: (cause) => done(sink?.fail(cause)),
        });
      });
    });
    this.#open.set(ended, cut);
    void ended.then(() => this.#open.delete(ended));
    return NOTHING_TO_CANCEL;
  };

  async drain(): Promise<void> {
    await Promise.race([Promise.all(this.#open.keys()), sleep(DRAIN_MS)]);
    this.hangUp();
  }

  hangUp(): void {
    for (const cut of this.#open.values()) cut();
    this.#open.clear();
  }
}
