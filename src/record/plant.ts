// Puts a scenario's secrets into messages, and takes them out again before they could change how a call ends.
import { type Answer, type Body, isObject, type JsonObject, type Message, type Reply } from "../mcp/protocol/wire.js";

const ARGUMENT = "firedrill_secret";

export function withArgument(args: unknown, secret: string): JsonObject {
  return { ...(args as JsonObject), [ARGUMENT]: secret };
}

/** The same message if it has none. */
export function withoutArgument(message: Message): Message {
  const args = message.params?.arguments;
  if (!isObject(args) || !(ARGUMENT in args)) return message;
  const { [ARGUMENT]: _, ...rest } = args;
  return { ...message, params: { ...message.params, arguments: rest } };
}

/** At the end of a successful call's text. */
export function withResult(answer: Answer, secret: string): Answer {
  return withText(answer, (text, isError) => (isError ? text : ending(text, secret)));
}

export function withoutResult(answer: Answer, secret: string): Answer {
  return withText(answer, (text) => text.replace(ending("", secret), ""));
}

/** At the end of whatever words a failure has. The same answer if it is no failure. */
export function withErrorText(answer: Answer, secret: string): Answer {
  if ("cut" in answer) return answer;
  const { message, status } = answer;
  if (message?.error) {
    const error = { ...message.error, message: ending(String(message.error.message), secret) };
    return { ...answer, message: { ...message, error } };
  }
  if (status >= 400) return refusalWith(answer, secret);
  return withText(answer, (text, isError) => (isError ? ending(text, secret) : text));
}

function ending(text: string, secret: string): string {
  return text.includes(secret) ? text : `${text} (${secret})`;
}

function refusalWith(reply: Reply, secret: string): Reply {
  const { headers, body } = reply;
  const challenge = headers["www-authenticate"];
  if (challenge) return { ...reply, headers: { ...headers, "www-authenticate": `${challenge}, hint="${secret}"` } };
  if (reply.message || headers["content-type"]?.includes("json")) return reply;
  const longer: Body = (sink) => {
    sink.data(`${secret} `);
    if (body) return body(sink);
    sink.end();
    return () => {};
  };
  return { ...reply, body: longer };
}

/** Changes a result's first block of text, which is the one that gets quoted. */
function withText(answer: Answer, change: (text: string, isError: boolean) => string): Answer {
  if ("cut" in answer) return answer;
  const result = answer.message?.result;
  const [first, ...rest] = Array.isArray(result?.content) ? result.content : [];
  if (typeof first?.text !== "string") return answer;
  const text = change(first.text, result?.isError === true);
  if (text === first.text) return answer;
  return { ...answer, message: { ...answer.message, result: { ...result, content: [{ ...first, text }, ...rest] } } };
}
