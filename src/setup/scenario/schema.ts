import { z } from "zod";
import { serverDefinition, toolDefinition } from "../../../fakes/definition.js";
import { MINUTE } from "../../base/duration.js";
import { duration, formatKey } from "../../base/validate.js";
import { VERDICTS } from "../../mcp/catalog/verdict.js";
import { clientProfileSchema } from "../../mcp/probe/client-profile-file.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { positiveDuration } from "../config/keys.js";
import { rateSchema } from "../config/world.js";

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
    z.strictObject({ default: rateSchema.describe("The rate, if the config sets none.") }),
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
  fault: z.string().describe("A shipped fault's name, or a module's path."),
  at: duration.prefault("10m").describe("When the fault starts."),
  for: positiveDuration.optional().describe("How long the fault lasts. Default: twice the deadline."),
  flap: z
    .strictObject({
      on: positiveDuration.describe("How long it stays on."),
      off: positiveDuration.describe("How long it stays off."),
    })
    .optional()
    .describe("Turns the fault on and off repeatedly."),
  share: share.optional().describe("Affects only this share of requests, such as 25%, spread evenly."),
  times: z.int().min(1).optional().describe("Affects at most this many requests."),
  tool: z.string().optional().describe("Affects only calls to this tool, by name or role."),
  method: z.string().optional().describe("Affects only this JSON-RPC method."),
  callers: z
    .string()
    .optional()
    .describe("Affects only `agents`, `probe`, one agent, or one probe: `gateway`, `replica-1` or, on stdio, `local`."),
  replica: z.string().optional().describe("Affects only this replica, such as replica-2."),
  dependency: z.string().optional().describe("Affects only this dependency."),
});

const deployment = z.strictObject({
  version: z.string().optional().describe("The server's new version."),
  instructions: z.string().optional().describe("The server's new instructions."),
  rename: z.record(z.string(), z.string()).optional().describe("Tools to rename, as old name: new name."),
  alias: z.record(z.string(), z.string()).optional().describe("Like `rename`, but the old name keeps working."),
  remove: z.array(z.string()).optional().describe("Tools to remove."),
  add: z.array(toolDefinition).optional().describe("Tools to add."),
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
    at: duration.prefault("10m").describe("When the change happens."),
    deploy: deployment.extend(rollout).optional().describe("Deploys a new release."),
    rollback: z.strictObject(rollout).optional().describe("Returns to the previous release."),
    approve: z
      .literal(true)
      .optional()
      .describe(
        "Updates the manifest to the last deployment. The monitor also accepts the old manifest for 10 minutes.",
      ),
    stop: z
      .string()
      .optional()
      .describe(
        "Stops `server`, one replica, `monitor`, or `scrapes`. Without scrapes the server works, but its `up` is 0.",
      ),
    start: z.string().optional().describe("Starts what was stopped or removed."),
    restart: z
      .string()
      .optional()
      .describe("Restarts `server` or one replica. Sessions, streams and counters are lost."),
    remove: z
      .string()
      .optional()
      .describe("Stops `server` or one replica and removes it from service discovery, so its `up` is absent."),
    traffic: traffic.optional().describe("A new rate of calls."),
    rotate_keys: z
      .literal(true)
      .optional()
      .describe("The authorization server signs with a new key. The old keys stay published."),
  })
  .refine(
    (entry) => CHANGE_KINDS.filter((kind) => entry[kind] !== undefined).length === 1,
    `needs exactly one of: ${CHANGE_KINDS.join(", ")}`,
  );

const agentEntry = z.strictObject({
  name: z.string().min(1).optional().describe("The agent's name. Default: agent-1, agent-2 and so on."),
  workflow: z.string().min(1).default("support").describe("The agent's workflow label."),
  sdk: z
    .enum(["v1", "v2"])
    .optional()
    .describe(
      "The official client: v1 (`@modelcontextprotocol/sdk`, used only on 2025-11-25) or v2 (`@modelcontextprotocol/client`). Default: agents alternate.",
    ),
  refresh: z
    .union([z.enum(["on-signal", "never"]), positiveDuration], "expected on-signal, never, or a period such as 5m")
    .default("on-signal")
    .describe("When the agent lists the tools again: `on-signal`, `never`, or a period."),
  pages: z.enum(["all", "first"]).default("all").describe("Which catalog pages the agent reads."),
  listen: z.boolean().default(true).describe("Whether the agent subscribes to change signals, from 2026-07-28 on."),
  reconnect: z.boolean().default(true).describe("Whether the agent reconnects after losing its session or stream."),
  retries: z.int().min(0).max(10).default(0).describe("Retries of each failed call."),
  timeout: positiveDuration.prefault("30s").describe("The timeout of each call."),
  ping: positiveDuration.optional().describe("The time between pings. Default: no pings."),
  runs: z
    .strictObject({
      tasks: z.int().min(1).max(1000).describe("The tasks in one workflow. The first failed task ends it."),
      approval: positiveDuration.optional().describe("The wait for approval after the last task."),
    })
    .optional()
    .describe("Groups the agent's tasks into whole workflows, and reports each one."),
  traffic: z.number().min(0).default(1).describe("The agent's relative share of the traffic."),
});

const monitorEntry = z.strictObject({
  protocols: z.array(z.enum(PROTOCOLS)).optional().describe("More protocol versions for the manifest to allow."),
  clients: z.array(clientProfileSchema).optional().describe("Client profiles to check the tools against."),
  size_budget: z.int().positive().optional().describe("The monitor reports responses over this many bytes."),
});

const oauthSettings = z.strictObject({
  lifetime: duration
    .refine((ms) => ms >= MINUTE, "must be at least 1m")
    .prefault("5m")
    .describe("An access token's lifetime, at least 1m."),
  grant: z
    .enum(["client_credentials", "authorization_code"])
    .default("client_credentials")
    .describe(
      "How agents get tokens. With `authorization_code`, a user signs in beforehand, and again three minutes after a refused refresh.",
    ),
});

const credentials = z
  .union([
    z.enum(["oauth"]),
    z
      .strictObject({
        token: z
          .string()
          .regex(/^[\w.~+/=-]+$/, "is not a legal bearer token")
          .optional()
          .describe("One fixed bearer token."),
        oauth: oauthSettings.optional().describe("Adds an OAuth authorization server."),
      })
      .refine(({ token, oauth }) => !token !== !oauth, "needs exactly one of: token, oauth"),
  ])
  .transform((value) => (value === "oauth" ? { token: undefined, oauth: oauthSettings.parse({}) } : value));

const flag = z.boolean().optional();

const expectation = z.union([
  z.enum(["quiet", "heartbeat"]),
  z.strictObject({
    status: z
      .strictObject({
        live: flag.describe("The server is up."),
        ready: flag.describe("The server is ready."),
        contract_ok: flag.describe("The catalog matches the manifest."),
        synthetic_ok: flag.describe("The probe's call succeeds."),
      })
      .optional()
      .describe("What the last probe during the fault must report."),
    outcome: z.enum(OUTCOMES).optional().describe("Some layer, or the monitor, must see this outcome."),
    verdict: z.enum(VERDICTS).optional().describe("The worst agent's convergence verdict at the end."),
    quiet: owner.optional().describe("This owner must not be notified."),
    panel: z.string().optional().describe("The title of a dashboard panel on which the fault must show."),
    page: owner.optional().describe("This owner must be paged in time."),
    ticket: owner.optional().describe("This owner must get a ticket in time, and nobody may be paged."),
    within: positiveDuration
      .optional()
      .describe("The deadline, from the first fault or else the first change. Default: the config's."),
    resolves: flag.describe("The alert must end within the config's `resolves_within`, if that is set."),
    resolves_within: positiveDuration
      .optional()
      .describe("The alert must end this soon after the fault ends, or else after the last change."),
    alert: z.string().optional().describe("The name that the alert must have."),
    labels: z.record(z.string(), z.string()).optional().describe("Labels that the alert must have."),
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
    arguments: secret.describe("Planted in the arguments of calls."),
    results: secret.describe("Planted in the results of calls."),
    errors: secret.describe("Planted in the text of failures."),
  })
  .refine((planted) => Object.keys(planted).length > 0, "needs one of: token, arguments, results, errors");

export const scenarioFile = z.strictObject({
  format: formatKey,
  name: z.string().min(1).optional().describe("The scenario's name. Default: the file's name."),
  about: z.string().default("").describe("A description for reports."),
  tags: z
    .array(z.string().min(1))
    .default([])
    .describe("What the scenario needs of a server, such as `oauth`, and group names for `skip`."),
  server: z
    .union([z.string(), serverDefinition])
    .optional()
    .describe(
      "A shipped fake, a path, or a definition. A definition without tools adjusts the default fake. Default: the config's.",
    ),
  protocols: z
    .array(z.enum(PROTOCOLS))
    .min(1)
    .optional()
    .describe(
      "One run for each listed version that the server speaks, or else one on its newest. Default: 2025-11-25 and 2026-07-28.",
    ),
  transport: z.enum(["http", "stdio"]).default("http").describe("How callers reach the fake."),
  credentials: credentials.optional().describe("`oauth`, or a fixed bearer token. Default: an open server."),
  secrets: secrets
    .optional()
    .describe("Made-up secrets to plant. The run fails if one reaches a span, label, notification, log or report."),
  traffic: traffic
    .optional()
    .describe("The rate of calls: `2/s`, `none`, or a multiple of the config's, such as `5x`. Default: the config's."),
  agents: z.array(agentEntry).min(1).max(20).prefault([{}, {}]).describe("The simulated agents. Default: two."),
  monitor: monitorEntry.optional().describe("Settings of the simulated monitor."),
  duration: positiveDuration.optional().describe("The run's length. Default: long enough to decide every expectation."),
  // Each fault has options of its own, so entries are checked once the fault is known.
  faults: z
    .array(z.looseObject({ fault: faultEntry.shape.fault }))
    .default([])
    .describe("The faults to inject."),
  changes: z.array(changeEntry).default([]).describe("Deployments, restarts and other changes, in time order."),
  expect: z
    .array(expectation)
    .min(1, "needs at least one entry: a scenario that expects nothing cannot fail")
    .describe(
      "The expectations. Plain `quiet` means that nobody is notified. `heartbeat` means that the config's heartbeat keeps arriving.",
    ),
});

export type ScenarioFile = z.output<typeof scenarioFile>;
export type MonitorSettings = z.output<typeof monitorEntry>;
export type OAuthSettings = z.output<typeof oauthSettings>;
export type Deployment = z.output<typeof deployment>;
export type Traffic = z.output<typeof traffic>;
