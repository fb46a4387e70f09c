// mcp-firedrill: scenarios, faults and runs from code, for any test runner.
export type { Exchange } from "../../fakes/exchange.js";
export type { Decision, FaultContext } from "../../fakes/faults/fault.js";
export { errorReply, resultReply, textReply, textResult, toolError } from "../../fakes/replies.js";
export { InputError } from "../base/problem.js";
export type { Report, ScenarioResult } from "../report/result.js";
export { terminalReport } from "../report/terminal.js";
export { explain } from "./account.js";
export type { ClientAdapter, ConnectedClient, OfferedTool } from "./client/adapter.js";
export { type ClientOptions, checkClient } from "./client/check.js";
export type { ClientResult } from "./client/result.js";
export { type CustomFault, defineFault } from "./custom-fault.js";
export { type RunOptions, run } from "./run.js";
export { defineScenario, type ScenarioDefinition } from "./scenario.js";
