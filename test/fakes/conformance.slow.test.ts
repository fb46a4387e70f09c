import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { conformance } from "../support/conformance.js";
import { has } from "../support/needs.js";
import { served } from "../support/serve.js";

/** Optional features that a fake doesn't declare. Every other scenario must pass. */
const NOT_OFFERED =
  /completion|logging|progress|sampling|elicitation|subscribe|sse-polling|^input-required-|^tasks-|^sep-2640-/;

const IN_BOTH_ERAS = {
  "dns-rebinding-protection": 2,
  "json-schema-2020-12": 8,
  "prompts-get-embedded-resource": 2,
  "prompts-get-simple": 2,
  "prompts-get-with-args": 2,
  "prompts-get-with-image": 2,
  "prompts-list": 2,
  "resources-list": 2,
  "resources-read-binary": 2,
  "resources-read-text": 2,
  "resources-templates-read": 2,
  "server-sse-multiple-streams": 1,
  "tools-call-audio": 2,
  "tools-call-embedded-resource": 2,
  "tools-call-error": 2,
  "tools-call-image": 2,
  "tools-call-mixed-content": 2,
  "tools-call-simple-text": 2,
};

/** How many checks pass in each scenario, so that one that is skipped shows. */
const PASSES = {
  "2025-11-25": { ...IN_BOTH_ERAS, ping: 2, "server-initialize": 3, "server-session-lifecycle": 3, "tools-list": 3 },
  "2026-07-28": {
    ...IN_BOTH_ERAS,
    caching: 8,
    "http-custom-header-server-validation": 10,
    "http-header-validation": 14,
    "sep-2164-resource-not-found": 4,
    "server-stateless": 29,
    "tools-list": 4,
  },
};

describe.skipIf(!has.conformance)("the healthy fake passes the official conformance suite", () => {
  test.each(Object.keys(PASSES))("on %s", async (protocol) => {
    const url = await served(join(ROOT, "test/fakes/conformance-server.yaml"));
    const scenarios = Object.entries(await conformance(url, protocol)).filter(([name]) => !NOT_OFFERED.test(name));
    const having = (checks, ...statuses) => checks.filter(({ status }) => statuses.includes(status));
    expect(scenarios.flatMap(([, checks]) => having(checks, "FAILURE", "WARNING"))).toEqual([]);
    const passes = scenarios.map(([name, checks]) => [name, having(checks, "SUCCESS").length]);
    expect(Object.fromEntries(passes)).toEqual(PASSES[protocol]);
  });
});
