import { expect, test } from "vitest";
import { maskWith, messageMask } from "../../../src/cli/init/running/saved-file.js";
import { Redactor } from "../../../src/mcp/probe/redact.js";
import { withoutSecrets } from "../../../src/prometheus/routing/file/without-secrets.js";

const mask = messageMask(maskWith(new Redactor()));
const saved = (kind, settings) =>
  withoutSecrets({ receivers: [{ name: "a", [`${kind}_configs`]: [settings] }] }, mask).receivers[0][
    `${kind}_configs`
  ][0];

test.each([
  ["pagerduty", { details: { apiToken: "s3cr3t", pat: "s3cr3t", deep: { er: ["s3cr3t"] } } }],
  ["pagerduty", { links: [{ href: "https://a.invalid/?code=s3cr3t&t=a%2Fs3cr3t" }] }],
  ["email", { headers: { "X-Mailer-Api": "s3cr3t" } }],
  ["jira", { fields: { customfield_1: { accessKey: "s3cr3t" } } }],
  ["victorops", { custom_fields: { a: "s3cr3t" } }],
  ["sns", { attributes: { a: "s3cr3t" } }],
  ["webhook", { payload: { a: "s3cr3t" } }],
  ["slack", { fields: [{ title: "Key", value: "s3cr3t" }] }],
  ["slack", { actions: [{ name: "ack", value: "s3cr3t" }] }],
  ["slack", { actions: [{ url: "https://a.invalid/hooks/s3cr3tAbCdEf0123456789" }] }],
  ["slack", { text: `{{ .Status }} curl -H "X-Api-Key: s3cr3t" {{ printf "%s?c=s3cr3t" .ExternalURL }}` }],
])("%s keeps no secret of %j", (kind, settings) => {
  const kept = saved(kind, settings);
  expect(Object.keys(kept)).toEqual(expect.arrayContaining(Object.keys(settings)));
  expect(JSON.stringify(kept)).not.toContain("s3cr3t");
});

test("what a message takes from the alert stays whole", () => {
  const text = `Token: expired for {{ .CommonLabels.job }}. https://a.invalid/d?job={{ .CommonLabels.job }} {{ printf "%s?a=%s" .ExternalURL .Status }}`;
  const settings = { text, headers: { Subject: "Down", "X-Job": "{{ .CommonLabels.job }}" } };
  expect(saved("email", settings)).toMatchObject(settings);
});
