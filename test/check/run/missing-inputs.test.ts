import { expect, test } from "vitest";
import { play, rule } from "./literal.js";

const DOWN = "mcp_synthetic_ok == 0";
const NEVER = "mcp_synthetic_ok == 7";
const FOREIGN = 'kube_pod_info{job="kube-state-metrics"}';

test.each([
  [`${DOWN} and on () ${FOREIGN}`, "unknown"],
  [`${FOREIGN} and on () ${DOWN}`, "unknown"],
  [`(${NEVER}) or ${FOREIGN}`, "unknown"],
  ["joined", "unknown"],
  // No series of the missing input could make these true.
  [`${NEVER} and on () ${FOREIGN}`, "fail"],
  [`${FOREIGN} and on () ${NEVER}`, "fail"],
  [`${NEVER} unless on () ${FOREIGN}`, "fail"],
  [`${NEVER} and on () absent(${FOREIGN})`, "fail"],
])("a silent rule %s gives %s", async (expr, status) => {
  const joined = { record: "joined", expr: `(${DOWN}) * on () group_left ${FOREIGN}` };
  expect((await play({ rules: [joined, rule(expr)] })).status).toBe(status);
});
