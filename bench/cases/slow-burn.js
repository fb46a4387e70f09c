import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, timeFiredrill } from "../measure.js";

// At the default 2 calls a second. The ticket comes on the third day.
const SCENARIO = `
protocols: [2026-07-28]
duration: 73h
faults: [{ fault: tool-error, share: 0.12%, for: 3d }]
expect: [{ ticket: service, within: 3d, alert: MCPErrorBudgetBurnSlow }]
`;

export default async function* rows() {
  const file = join(scratch, "three-day-burn.yaml");
  writeFileSync(file, SCENARIO);
  const { seconds, megabytes } = timeFiredrill(["run", file], { runs: 1 });
  yield { name: "run: a three-day slow burn", value: seconds, unit: "s", atMost: 10 };
  yield { name: "run: a three-day slow burn, peak memory", value: megabytes, unit: "MB", atMost: 500 };
}
