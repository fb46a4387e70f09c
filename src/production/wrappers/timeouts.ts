// How drivers mark a deadline. An error's message is never read, as it may hold anything that a user typed.

/** Of `AbortSignal.timeout`, undici, got, the AWS SDK, MongoDB, node-redis and Knex's pool. Some set only the class. */
const NAME = /TimeoutError$/;

const CODES: readonly unknown[] = [
  // Node's sockets, and so most drivers while they connect.
  "ETIMEDOUT",
  // mysql2
  "PROTOCOL_SEQUENCE_TIMEOUT",
  "ER_QUERY_TIMEOUT",
  "ER_LOCK_WAIT_TIMEOUT",
  // PostgreSQL's query_canceled, which `statement_timeout` gives.
  "57014",
  // MongoDB's `codeName`
  "MaxTimeMSExpired",
  "ExceededTimeLimit",
  // The MCP SDK 2
  "REQUEST_TIMEOUT",
];

const GRPC_DEADLINE_EXCEEDED = 4;
const MCP_1_REQUEST_TIMEOUT = -32001;
const MOST_CAUSES = 5;

export function isTimeout(error: unknown, causesLeft = MOST_CAUSES): boolean {
  const { name, constructor: type, code, codeName, cause, isAxiosError, metadata } = Object(error);
  return (
    [name, type?.name].some((one) => typeof one === "string" && NAME.test(one)) ||
    CODES.includes(code) ||
    CODES.includes(codeName) ||
    (isAxiosError === true && code === "ECONNABORTED") ||
    (metadata !== undefined && code === GRPC_DEADLINE_EXCEEDED) ||
    (name === "McpError" && code === MCP_1_REQUEST_TIMEOUT) ||
    (cause !== undefined && causesLeft > 0 && isTimeout(cause, causesLeft - 1))
  );
}
