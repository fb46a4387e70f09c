import { z } from "zod";
import { serverDefinition, toolDefinition } from "../../../fakes/definition.js";
import { MINUTE } from "../../base/duration.js";
import { duration, formatKey } from "../../base/validate.js";
import { VERDICTS } from "../../mcp/catalog/verdict.js";
import { clientProfileSchema } from "../../mcp/probe/client-profile-file.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { rateSchema } from "../config/world.js";

const positiveDuration = duration.refine((ms) => ms > 0, "must be longer than 0");
export const rate = z.union(
  [z.literal("none").transform(() => 0), rateSchema],
  "expected none, or calls with their unit, such as 2/s",
);
const traffic = z.union(
  [
    rate,
    z
      .string()
      .regex(/^\d+(\.\d+)?x$/)
      .transform((text) => ({ multiple: Number.parseFloat(text) })),
    z.strictObject({ default: rateSchema.describe("For a config that has no rate of its own.") }),
    z.strictObject({ at_most: rateSchema.describe("The config's rate, but no more than this.") }),
  ],
  "expected none, calls with their unit such as 2/s, a multiple such as 5x, { default: 2/s } or { at_most: 2/s }",
);
const owner = z.enum(["service", "workflow"]);
export const share = z
  .union([z.number(), z.string().regex(/^[\d.]+ ?%?$/, "expected a share, such as 0.25 or 25%")])
  .transform((value) =>
    typeof value === "number" ? value : Number.parseFloat(value) / (value.endsWith("%") ? 100 : 1),
  )
  .refine((value) => value > 0 && value <= 1, "must be above 0 and at most 1, or a percentage such as 25%");

/** What every fault takes, besides options of its own. */
export const faultEntry = z.strictObject({
  fault: z.string(),
  at: duration.prefault("10m").describe("When it starts."),
  for: positiveDuration.optional().describe("How long it is held. Default: twice the deadline."),
  flap: z.strictObject({ on: positiveDuration, off: positiveDuration }).optional().describe("It comes and goes."),
  share: share.optional().describe("It meets only this share of the exchanges."),
  times: z.int().min(1).optional().describe("It alters no more exchanges than this."),
  tool: z.string().optional().describe("It meets only calls to this tool: a name or a role."),
  method: z.string().optional().describe("It meets only this JSON-RPC method."),
  callers: z.string().optional().describe("It meets only `agents`, `probe`, one agent or one vantage."),
  replica: z.string().optional().describe("It meets only this replica, such as replica-2."),
  dependency: z.string().optional().describe("It meets only this dependency."),
});

const deployment = z.strictObject({
  version: z.string().optional(),
  instructions: z.string().optional(),
  rename: z.record(z.string(), z.string()).optional().describe("Old name to new name."),
  alias: z.record(z.string(), z.string()).optional().describe("Likewise, but the old name keeps working."),
  remove: z.array(z.string()).optional(),
  add: z.array(toolDefinition).optional(),
  alter: z
    .record(z.string(), toolDefinition.omit({ name: true }))
    .optional()
    .describe("Fields to replace, by tool."),
  require: z.record(z.string(), z.string()).optional().describe("A new required string argument, by tool."),
});

const rollout = {
  replicas: z.array(z.string()).min(1).optional().describe("The replicas that get it. Default: all."),
  approved: z.boolean().default(false).describe("Whether the manifest is updated with it."),
  signal: z.boolean().default(true).describe("Whether clients get a change signal."),
};

export const CHANGE_KINDS = [
  "deploy",
  "rollback",
  "approve",
  "stop",
  "start",
  "restart",
  "remove",
  "traffic",
  "rotate_keys",
] as const;

const changeEntry = z
  .strictObject({
    at: duration.prefault("10m"),
    deploy: deployment.extend(rollout).optional(),
    rollback: z.strictObject(rollout).optional().describe("Deploys the release before the last."),
    approve: z.literal(true).optional().describe("Updates the manifest to the last deployment."),
    stop: z.string().optional().describe("`server`, one replica, `monitor`, or `scrapes` of the server."),
    start: z.string().optional().describe("`server`, one replica, `monitor`, or `scrapes` of the server."),
    restart: z.string().optional().describe("`server` or one replica. Its sessions and counters are lost."),
    remove: z.string().optional().describe("`server` or one replica. It stops, and leaves service discovery."),
    traffic: traffic.optional().describe("A new rate of calls."),
    rotate_keys: z.literal(true).optional().describe("The authorization server signs with a new key from now on."),
  })
  .refine(
    (entry) => CHANGE_KINDS.filter((kind) => entry[kind] !== undefined).length === 1,
    `needs exactly one of: ${CHANGE_KINDS.join(", ")}`,
  );

const agentEntry = z.strictObject({
  name: z.string().min(1).optional(),
  workflow: z.string().min(1).default("support"),
  sdk: z.enum(["v1", "v2"]).optional().describe("v1 speaks only 2025-11-25; on other revisions v2 stands in."),
  refresh: z
    .union([z.enum(["on-signal", "never"]), positiveDuration], "expected on-signal, never, or a period such as 5m")
    .default("on-signal")
    .describe("When it lists the tools again."),
  pages: z.enum(["all", "first"]).default("all"),
  listen: z.boolean().default(true).describe("Whether it subscribes to change signals, from 2026-07-28 on."),
  reconnect: z.boolean().default(true).describe("Whether it starts anew after losing its session or stream."),
  retries: z.int().min(0).max(10).default(0),
  timeout: positiveDuration.prefault("30s"),
  ping: positiveDuration.optional().describe("The time between its pings. Default: it sends none."),
  runs: z
    .strictObject({
      tasks: z.int().min(1).max(1000).describe("How many tasks make one run. It ends at the first that fails."),
      approval: positiveDuration.optional().describe("How long a run waits for approval after its last task."),
    })
    .optional()
    .describe("Joins its tasks into whole runs of its workflow. Default: it reports no runs."),
  traffic: z.number().min(0).default(1).describe("Its weight among the agents."),
});

const monitorEntry = z.strictObject({
  protocols: z.array(z.enum(PROTOCOLS)).optional().describe("Revisions that the manifest allows besides the run's."),
  clients: z.array(clientProfileSchema).optional().describe("What the hosts in production cannot take."),
  size_budget: z.int().positive().optional().describe("In bytes. A larger response is a finding."),
});

const oauthSettings = z.strictObject({
  lifetime: duration
    .refine((ms) => ms >= MINUTE, "must be at least 1m")
    .prefault("5m")
    .describe("Of an access token."),
  grant: z
    .enum(["client_credentials", "authorization_code"])
    .default("client_credentials")
    .describe("How agents get tokens. With authorization_code they act for a user, and refresh them."),
});

const credentials = z
  .union([
    z.enum(["oauth"]),
    z
      .strictObject({
        token: z
          .string()
          .regex(/^[\w.~+/=-]+$/, "is not a legal bearer token")
          .optional(),
        oauth: oauthSettings.optional(),
      })
      .refine(({ token, oauth }) => !token !== !oauth, "needs exactly one of: token, oauth"),
  ])
  .transform((value) => (value === "oauth" ? { token: undefined, oauth: oauthSettings.parse({}) } : value));

const flag = z.boolean().optional();

const expectation = z.union([
  z.enum(["quiet", "heartbeat"]),
  z.strictObject({
    status: z.strictObject({ live: flag, ready: flag, contract_ok: flag, synthetic_ok: flag }).optional(),
    outcome: z.enum(OUTCOMES).optional(),
    verdict: z.enum(VERDICTS).optional(),
    quiet: owner.optional(),
    panel: z.string().optional().describe("The title of a dashboard panel on which the fault must show."),
    page: owner.optional(),
    ticket: owner.optional(),
    within: positiveDuration.optional(),
    resolves: flag.describe("The trouble ends, so the alert is held to the config's resolves_within."),
    resolves_within: positiveDuration.optional(),
    alert: z.string().optional(),
    labels: z.record(z.string(), z.string()).optional(),
    carries: z.array(z.string()).optional().describe("Labels or annotations that the notification must hold."),
  }),
]);

const secret = z
  .string()
  .regex(/^[\w-]{12,100}$/, "expected a made-up value of 12 to 100 letters, digits, - and _")
  .optional();

const secrets = z
  .strictObject({
    token: secret.describe("The bearer token that the fake demands."),
    arguments: secret.describe("It is added to the arguments of calls."),
    results: secret.describe("It is added to the content of their results."),
    errors: secret.describe("It is added to the text of failures."),
  })
  .refine((planted) => Object.keys(planted).length > 0, "needs one of: token, arguments, results, errors");

export const scenarioFile = z.strictObject({
  format: formatKey,
  name: z.string().min(1).optional().describe("Default: the file's name."),
  about: z.string().default(""),
  tags: z
    .array(z.string().min(1))
    .default([])
    .describe("What it needs of a server, such as oauth or 2026-07-28, and the groups by which `skip` knows it."),
  server: z
    .union([z.string(), serverDefinition])
    .optional()
    .describe("A shipped fake, a path, or a definition. One without tools adjusts the default fake."),
  protocols: z.array(z.enum(PROTOCOLS)).min(1).optional().describe("One run for each that the server speaks."),
  transport: z.enum(["http", "stdio"]).default("http").describe("With stdio, each caller starts a process of its own."),
  credentials: credentials.optional().describe("`oauth`, or a fixed bearer token. Default: an open server."),
  secrets: secrets.optional().describe("The run fails if one reaches a span, label, notification, log or report."),
  traffic: traffic.optional().describe("The rate of calls. Default: the config's."),
  agents: z.array(agentEntry).min(1).max(20).prefault([{}, {}]),
  monitor: monitorEntry.optional().describe("What the monitor is told besides the manifest."),
  duration: positiveDuration.optional(),
  // Each fault has options of its own, so entries are checked once the fault is known.
  faults: z.array(z.looseObject({ fault: z.string() })).default([]),
  changes: z.array(changeEntry).default([]),
  expect: z.array(expectation).min(1, "needs at least one entry: a scenario that expects nothing cannot fail"),
});

export type ScenarioFile = z.output<typeof scenarioFile>;
export type MonitorSettings = z.output<typeof monitorEntry>;
export type OAuthSettings = z.output<typeof oauthSettings>;
export type Deployment = z.output<typeof deployment>;
export type Traffic = z.output<typeof traffic>;
