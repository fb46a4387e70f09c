// Puts a scenario's secrets into messages, and takes them out again before they could change how a call ends.
import { type Answer, type Body, isObject, type JsonObject, type Message, type Reply } from "../protocol/wire.js";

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

/** As one more block of a successful call's content. */
export function withResult(answer: Answer, secret: string): Answer {
  return withContent(answer, (content, isError) => (isError ? content : [...content, { type: "text", text: secret }]));
}

export function withoutResult(answer: Answer, secret: string): Answer {
  return withContent(answer, (content) => (content.at(-1)?.text === secret ? content.slice(0, -1) : content));
}

/** At the end of whatever words a failure has. The same answer if it is no failure. */
export function withErrorText(answer: Answer, secret: string): Answer {
  if ("cut" in answer) return answer;
  const { message, status } = answer;
  const told = (text: unknown): string => (String(text).includes(secret) ? String(text) : `${text} (${secret})`);
  if (message?.error)
    return { ...answer, message: { ...message, error: { ...message.error, message: told(message.error.message) } } };
  if (status >= 400) return refusalWith(answer, secret);
  return withContent(answer, (content, isError) =>
    isError ? [{ type: "text", text: told(content[0]?.text ?? "") }, ...content.slice(1)] : content,
  );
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

type Block = { type?: unknown; text?: unknown } | undefined;

function withContent(answer: Answer, change: (content: Block[], isError: boolean) => Block[]): Answer {
  if ("cut" in answer) return answer;
  const result = answer.message?.result;
  if (!Array.isArray(result?.content)) return answer;
  const content = change(result.content, result.isError === true);
  return content === result.content
    ? answer
    : { ...answer, message: { ...answer.message, result: { ...result, content } } };
}
