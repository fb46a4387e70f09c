import { InputError } from "../input/problem.js";
import { isHttpUrl } from "../monitor/target.js";
import type { Tracing, traceTo } from "../trace/otlp.js";

/** For `--traces`. OpenTelemetry is loaded only if it was given. */
export async function tracingOf(
  url: string | undefined,
  sampling: Parameters<typeof traceTo>[1],
  onLoss: () => void,
): Promise<Tracing | undefined> {
  if (url === undefined) return undefined;
  if (!isHttpUrl(url)) {
    const next = "Give your collector's OTLP address, such as http://localhost:4318.";
    throw new InputError({ message: "--traces needs an http or https URL", next });
  }
  return (await import("../trace/otlp.js")).traceTo(new URL(url), sampling, onLoss);
}
