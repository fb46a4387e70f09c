import type { AgentConfig } from "../../setup/scenario/agent-config.js";
import type { Sdk } from "./sdk.js";

/** Each SDK takes a tenth of a second to load, so only those in use are. */
export async function loadSdk(sdk: AgentConfig["sdk"]): Promise<Sdk> {
  return sdk === "v1" ? (await import("./sdk-v1.js")).sdkV1 : (await import("./sdk-v2.js")).sdkV2;
}
