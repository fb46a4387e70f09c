import { printable } from "../base/printable.js";
import { toObservationRecord } from "../mcp/probe/record.js";
import { Redactor } from "../mcp/probe/redact.js";
import { connectionTo } from "../mcp/probe/target.js";
import { EXIT, printJson } from "./output.js";
import { describeRecord, printServerWords } from "./probe-report.js";
import { checkOnce, readTarget, type TargetOptions } from "./target-options.js";
import { startTracing } from "./traces.js";

interface Options extends TargetOptions {
  manifest?: string[];
  environment?: string;
  deployment?: string;
  traces?: string;
  sideChecks: boolean;
  verbose?: boolean;
  json?: boolean;
}

export default async function probe(words: string[], options: Options): Promise<void> {
  const target = await readTarget(words, options);
  const manifests = options.manifest?.map((await import("../mcp/catalog/manifest-file.js")).readManifest) ?? [];
  const redactor = new Redactor();
  const tracing = await startTracing(options.traces, { ratio: 1 }, () => console.error("The trace could not be sent."));
  const probed = await checkOnce({
    spans: tracing?.spans,
    ...connectionTo(target, redactor),
    pinned: target.protocol !== undefined,
    manifests: () => manifests,
    sideChecksEvery: options.sideChecks ? 0 : undefined,
  });
  const about = {
    server: probed.discovered?.serverInfo ? undefined : manifests[0]?.server?.name,
    environment: options.environment ?? manifests[0]?.environment,
    deployment: options.deployment,
  };
  const record = toObservationRecord(probed, about, redactor);
  if (options.json) printJson(record);
  else console.log(printable(describeRecord(record)));
  printServerWords(probed, redactor, options.verbose);
  const { live, ready, contract_ok, synthetic_ok } = record;
  process.exitCode = [live, ready, contract_ok, synthetic_ok].includes(false) ? EXIT.fail : EXIT.pass;
  await tracing?.stop();
}
