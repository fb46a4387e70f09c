let hasWarned = false;

/** Runs our own bookkeeping, whose failure must never become the user's. The warning leaves out the error's text. */
export function safely<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    const name = error instanceof Error ? error.name : "an error";
    if (!hasWarned) process.emitWarning(`a measurement was lost because of ${name}`, "McpFiredrillWarning");
    hasWarned = true;
    return undefined;
  }
}

export type Settled = { value: unknown } | { error: unknown };

/** Settles as the promise does, and is as much in need of a handler. */
export function watching<T>(promise: Promise<T>, see: (settled: Settled) => void): Promise<T> {
  return promise.then(
    (value) => {
      safely(() => see({ value }));
      return value;
    },
    (error) => {
      safely(() => see({ error }));
      throw error;
    },
  );
}

/** The size of a message as JSON. */
export function sizeOf(message: object | undefined): number {
  return (message && safely(() => Buffer.byteLength(JSON.stringify(message)))) ?? 0;
}
