import { jsonOrNothing } from "../../base/json.js";
import { NOTHING_TO_CANCEL, readText } from "../protocol/framing.js";
import { unreachable } from "../protocol/http-transport.js";
import { classifyStatus } from "../protocol/outcome.js";
import { bare, failedResponse, type Response } from "../protocol/response.js";
import { type Clock, isObject, type JsonObject, type Request, type Send } from "../protocol/wire.js";

interface Fetching {
  send: Send;
  clock: Clock;
  timeout: number;
  /** Read the body into `result`, if it is a JSON object. */
  json?: boolean;
}

/** One plain HTTP exchange that is no part of MCP. */
export function fetchOnce(request: Request, { send, clock, timeout, json }: Fetching): Promise<Response> {
  return new Promise((resolve) => {
    let cancel = NOTHING_TO_CANCEL;
    let stopReading = NOTHING_TO_CANCEL;
    const finish = (response: Response): void => {
      stopTimer();
      stopReading();
      cancel();
      resolve(response);
    };
    const stopTimer = clock.after(timeout, () => finish(failedResponse("timeout", "no answer before the deadline")));
    cancel = send(request, (answer) => {
      if ("cut" in answer) return finish(unreachable(answer.cut));
      const response = bare(classifyStatus(answer.status, answer.headers), answer);
      response.detail = `HTTP ${answer.status}`;
      if (!json || !answer.body) return finish(json ? { ...response, result: answer.message as JsonObject } : response);
      stopReading = readText(answer.body, (text) => finish({ ...response, result: objectIn(text) }));
    });
  });
}

function objectIn(text = ""): JsonObject | undefined {
  const value = jsonOrNothing(text);
  return isObject(value) ? value : undefined;
}
