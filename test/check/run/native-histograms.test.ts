import { expect, test } from "vitest";
import { page, quiet, ticket } from "../judge/records.js";
import { play, rule, series, underlined } from "./literal.js";

const NAME = "mcp_request_duration_seconds";
const native = `histogram_quantile(0.95, sum(rate(${NAME}[5m])))`;
const classic = `histogram_quantile(0.95, sum by (le) (rate(${NAME}_bucket[5m])))`;

const NEEDING = {
  "a quantile": [rule(`${native} > 1`)],
  "a count": [rule(`histogram_count(rate(${NAME}[5m])) > 1`)],
  "a recording rule": [{ record: "d:rate", expr: `sum(rate(${NAME}[5m]))` }, rule("histogram_avg(d:rate) > 1")],
  "a default value": [rule(`(${native} or vector(0)) > 1`)],
  "another condition beside it": [rule(`${native} > 1 or up == 0`)],
  "absent()": [rule(`absent(histogram_count(${NAME}))`)],
};

test.each(Object.entries(NEEDING))("a rule that needs a native histogram decides nothing: %s", async (_, rules) => {
  for (const expected of [page(), quiet(), quiet("workflow")]) {
    const { status, account } = await play({ rules, expect: [expected] });
    expect(status).toBe("unknown");
    expect(account).toContain(`Down reads ${NAME} as a native histogram`);
    expect(underlined(account)).toContain(NAME);
  }
});

test("it casts no doubt on another rule's page, or on another urgency", async () => {
  expect((await play({ rules: [rule(`${native} > 1`), rule("mcp_synthetic_ok == 0")] })).status).toBe("pass");
  expect((await play({ rules: [rule(`${native} > 1`)], expect: [ticket()] })).status).toBe("fail");
});

test("the classic form beside it is judged, and is what the explanation speaks of", async () => {
  const rules = [rule(`${native} > 1 or ${classic} > 1`)];
  const given = ["0.5", "5.0", "+Inf"].map((le) => series(`${NAME}_bucket`, { le }, (minute) => minute + 200));
  expect((await play({ rules, given, expect: [quiet()] })).status).toBe("pass");
  const { status, account } = await play({ rules, given });
  expect(status).toBe("fail");
  expect(account).toContain("stayed at 0.475 throughout");
});

test("another program's native histogram is out of scope", async () => {
  const rules = [rule("histogram_avg(rate(etcd_request_seconds[5m])) > 1")];
  expect((await play({ rules, expect: [quiet()] })).status).toBe("pass");
});
