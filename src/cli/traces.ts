import { InputError } from "../base/problem.js";
import { isHttpUrl } from "../mcp/probe/target.js";
import type { OtlpTracing, traceTo } from "../model/trace/otlp.js";

/** For `--traces`. OpenTelemetry is loaded only if it was given. */
export async function startTracing(
  url: string | undefined,
  sampling: Parameters<typeof traceTo>[1],
  onLoss: () => void,
): Promise<OtlpTracing | undefined> {
  if (url === undefined) return undefined;
  if (!isHttpUrl(url)) {
    const next = "Give your collector's OTLP address, such as http://localhost:4318.";
    throw new InputError({ message: "--traces needs an http or https URL", next });
  }
  return (await import("../model/trace/otlp.js")).traceTo(new URL(url), sampling, onLoss);
}
