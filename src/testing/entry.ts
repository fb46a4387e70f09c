// mcp-firedrill: scenarios, faults and runs from code, for any test runner.

export type { CustomDecision as Decision } from "../../fakes/custom/decision.js";
export { type CustomContext as FaultContext, type CustomFault, defineFault } from "../../fakes/custom/fault.js";
export type { Exchange } from "../../fakes/exchange.js";
export { errorReply, resultReply, textReply, textResult, toolError } from "../../fakes/replies.js";
export { InputError } from "../base/problem.js";
export type { Report, ScenarioResult } from "../report/result.js";
export { terminalReport } from "../report/terminal.js";
export { explain } from "./account.js";
export type { ClientAdapter, ConnectedClient, OfferedTool } from "./client/adapter.js";
export { type ClientOptions, checkClient } from "./client/check.js";
export type { ClientResult } from "./client/result.js";
export { type RunOptions, run } from "./run.js";
export { defineScenario, type ScenarioDefinition } from "./scenario.js";
