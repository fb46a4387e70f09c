let hasWarned = false;

/** Runs our own bookkeeping, whose failure must never become the user's. The warning leaves out the error's text. */
export function safely<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    const name = error instanceof Error ? error.name : "an error";
    if (!hasWarned) process.emitWarning(`a measurement was lost to ${name}`, "McpFiredrillWarning");
    hasWarned = true;
    return undefined;
  }
}
