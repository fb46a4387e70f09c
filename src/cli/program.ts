// Every command's name, arguments and options. Each command's code loads only when it runs.
import { Command } from "commander";

// biome-ignore lint/suspicious/noExplicitAny: commander passes each command its own arguments
type Action = (...args: any[]) => void | Promise<void>;

export function lazy(load: () => Promise<{ default: Action }>): Action {
  return async (...args) => (await load()).default(...args);
}

export const program = new Command("mcp-firedrill")
  .description("Break an MCP server on purpose, and prove that the right person is told in time.")
  .addHelpText("after", "\nExit codes: 0 pass, 1 fail, 2 bad input or usage, 3 unknown.")
  .exitOverride();

// Alerts under test

// Rules

// Fakes and real servers

// Catalogs
