#!/usr/bin/env node
import { CommanderError } from "commander";
import { InputError } from "../base/problem.js";
import { EXIT, printProblems, watchOutput } from "./output.js";
import { program } from "./program.js";

watchOutput();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.badInput;
  } else if (error instanceof InputError) {
    printProblems(error.problems, process.argv.includes("--json"));
    process.exitCode = EXIT.badInput;
  } else {
    // A crash proves nothing either way.
    console.error("mcp-firedrill crashed. Please report this:\n", error);
    process.exitCode = EXIT.unknown;
  }
}
