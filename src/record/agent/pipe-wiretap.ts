import type { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { parseMessages, splitLines } from "../../mcp/protocol/framing.js";
import type { Answer, JsonObject, Message, Spawn } from "../../mcp/protocol/wire.js";

/**
 * Shows a recorder everything that passes between a client and its child process, and alters nothing.
 * `onAnswer` hears of each response as if it had come over HTTP, and of an exit that nobody asked for as a cut.
 */
export function pipeWiretap(spawn: Spawn, recorder: EvidenceRecorder, onAnswer: (answer: Answer) => void): Spawn {
  return (events) => {
    const awaited = new Map<unknown, (result?: JsonObject) => void>();
    let unsubscribe: (() => void) | undefined;
    let isOver = false;
    const subscribe = (): void => {
      unsubscribe ??= recorder.subscribed();
    };
    const settle = (id: unknown, result?: JsonObject): void => {
      awaited.get(id)?.(result);
      awaited.delete(id);
    };
    const finish = (): void => {
      isOver = true;
      for (const id of awaited.keys()) settle(id);
      unsubscribe?.();
    };
    const sent = (message: Message): void => {
      if (message.method === "notifications/cancelled") settle(message.params?.requestId);
      // After a handshake, stdout is itself the notification stream.
      else if (message.method === "notifications/initialized") subscribe();
      else if (message.method && message.id !== undefined) awaited.set(message.id, recorder.requested(message));
    };
    const received = (message: Message): void => {
      if (recorder.heard(message)) subscribe();
      if (message.method !== undefined || !awaited.has(message.id)) return;
      settle(message.id, message.result);
      onAnswer({ status: 200, headers: {}, message });
    };
    const read = splitLines({ line: (line) => parseMessages(line)?.forEach(received), fail: () => {} });

    const pipe = spawn({
      stdout: (chunk) => {
        if (!isOver) read(chunk);
        events.stdout(chunk);
      },
      stderr: events.stderr,
      exit: (description) => {
        if (!isOver) onAnswer({ cut: description });
        finish();
        events.exit(description);
      },
    });
    return {
      write: (line) => {
        parseMessages(line)?.forEach(sent);
        pipe.write(line);
      },
      close: () => {
        finish();
        pipe.close();
      },
    };
  };
}
