import type { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { readMessages } from "../../mcp/protocol/framing.js";
import type { Body, Message, Reply, Send, Sink } from "../../mcp/protocol/wire.js";

/** Shows a recorder everything that passes between a client and its server over HTTP, and alters nothing. */
export function wiretap(send: Send, recorder: EvidenceRecorder): Send {
  return (request, respond) => {
    let settle = request.message ? recorder.requested(request.message) : undefined;
    let unsubscribe: (() => void) | undefined;
    const finish = (): void => {
      settle?.();
      settle = undefined;
      unsubscribe?.();
    };
    const see = (message: Message): void => {
      const { id, method, result } = message;
      if (recorder.heard(message)) unsubscribe ??= recorder.subscribed();
      if (method === undefined && id === request.message?.id) {
        settle?.(result);
        settle = undefined;
      }
    };
    const watch = (reply: Reply): void => {
      readMessages(reply, { message: see, end: finish, fail: finish });
    };

    const cancel = send(request, (answer) => {
      if ("cut" in answer) {
        finish();
        return respond(answer);
      }
      const isStream = answer.status === 200 && answer.headers["content-type"]?.startsWith("text/event-stream");
      if (request.verb === "GET" && isStream) unsubscribe = recorder.subscribed();
      if (!answer.body) {
        watch(answer);
        return respond(answer);
      }
      respond({ ...answer, body: tee(answer.body, (copy) => watch({ ...answer, body: copy }), finish) });
    });
    return () => {
      finish();
      cancel();
    };
  };
}

function tee(body: Body, readCopy: (copy: Body) => void, onCancel: () => void): Body {
  return (sink) => {
    let other: Sink | undefined;
    readCopy((copySink) => {
      other = copySink;
      return () => {
        other = undefined;
      };
    });
    const cancel = body({
      data: (chunk) => {
        other?.data(chunk);
        sink.data(chunk);
      },
      end: () => {
        other?.end();
        sink.end();
      },
      fail: (cause) => {
        other?.fail(cause);
        sink.fail(cause);
      },
    });
    return () => {
      onCancel();
      cancel();
    };
  };
}
