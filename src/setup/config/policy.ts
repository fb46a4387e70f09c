// Which scenarios a team plays, and what it asks of its alerts.

import { z } from "zod";
import { HOUR, MINUTE } from "../../base/duration.js";
import { PROTOCOLS, type Protocol } from "../../mcp/protocol/versions.js";
import type { Owner, Urgency } from "../scenario/plan.js";
import { byLabel, labelText, oneOrMore } from "./declaration.js";
import type { ConfigSection } from "./keys.js";
import { nameOrPath, pathKey, positiveDuration } from "./keys.js";

/** What a server may have, and a scenario may need. */
export const FEATURES = ["oauth", "sessions", "stdio", "discovery"] as const;
export type Feature = (typeof FEATURES)[number];

const feature = (description: string) => z.boolean().optional().describe(description);
const features = z.strictObject({
  oauth: feature("Callers get their tokens by OAuth."),
  sessions: feature("It keeps sessions."),
  stdio: feature("It also runs over stdio."),
  discovery: feature("Prometheus finds it by service discovery. By default, unless its targets are static."),
});

const carried = z.array(z.string());

const urgency = z.strictObject({
  labels: byLabel(oneOrMore(labelText))
    .refine((labels) => Object.keys(labels).length > 0, "needs a label, such as severity")
    .optional()
    .describe("An alert has this urgency when, for each label here, it has one of the values."),
  within: positiveDuration.optional().describe("From a fault's start to the notification."),
  resolves_within: positiveDuration.optional().describe("From a fault's end to its alert's. By default, any time."),
  receiver: z
    .union([
      z.string().transform((name) => ({ service: name, workflow: name })),
      z.strictObject({ service: z.string(), workflow: z.string() }),
    ])
    .optional()
    .describe("The Alertmanager receiver of both owners, or of each."),
  carries: z
    .union([
      carried.transform((names) => ({ service: names, workflow: names })),
      z.strictObject({ service: carried.optional(), workflow: carried.optional() }),
    ])
    .optional()
    .describe("The labels or annotations that every such notification must hold, for both owners or for each."),
});

const page = urgency.extend({
  once: z.boolean().optional().describe("One fault may page each owner only once, and open no ticket meanwhile."),
});

const addedExpectation = z.strictObject({
  panel: z.string().optional().describe("The title of a dashboard panel on which the fault must show."),
  labels: byLabel(labelText).optional().describe("Labels that its first alert must have."),
  carries: carried.optional().describe("Labels or annotations that its first notification must hold."),
  within: positiveDuration.optional().describe("A tighter deadline for its first notification."),
  resolves_within: positiveDuration.optional().describe("How soon its first alert must end, after the fault does."),
  beside: z
    .string()
    .regex(/^[\w-]+$/, "expected a shipped scenario's name")
    .optional()
    .describe("A shipped scenario that a second server goes through meanwhile."),
});

const heartbeat = z.strictObject({
  receiver: z.string().describe("The Alertmanager receiver of your dead man's switch."),
  every: positiveDuration.prefault("10m").describe("The longest silence that the switch allows. By default 10m."),
});

export const policyKeys = {
  page: page.optional().describe("By default, severity page or critical, within 15m."),
  ticket: urgency.optional().describe("By default, severity ticket or warning, within 1h."),
  heartbeat: heartbeat.optional().describe("Where an alert that always fires must keep arriving."),
  features: features.optional().describe("What the server has. Scenarios that need what it lacks are left out."),
  protocols: z
    .array(z.enum(PROTOCOLS))
    .min(1, "needs at least one entry")
    .optional()
    .describe("The revisions that the server speaks. By default those of `server`, else all."),
  scenarios: z
    .array(pathKey)
    .min(1, "needs at least one entry")
    .optional()
    .describe("What `run` plays when it is given none: names, files or folders. The shipped library by default."),
  skip: z
    .array(z.string())
    .optional()
    .describe("Scenarios, families or tags to leave out of those, such as oauth or thresholds."),
  alerts: z.record(z.string(), z.string()).optional().describe("For a scenario, the alert that must catch it."),
  expect: z.record(z.string(), addedExpectation).optional().describe("For a scenario, what else you expect of it."),
};

export interface UrgencyPolicy {
  /** An alert has this urgency when, for each label here, it has one of the values. */
  labels: Readonly<Record<string, string[]>>;
  within: number;
  /** For the scenarios whose trouble ends. */
  resolves_within?: number;
  receiver: Record<Owner, string>;
  /** What every notification to that owner must hold. */
  carries?: Partial<Record<Owner, string[]>>;
  /** Of pages: one fault may page each owner only once. */
  once?: boolean;
  /** False if the receivers are our default names, which the user's routes need not have. */
  receiverNamed: boolean;
}

export interface PolicySettings {
  /** Only what the team has stated. */
  features: Partial<Record<Feature, boolean>>;
  protocols?: Protocol[];
  scenarios?: string[];
  skip?: string[];
  page: UrgencyPolicy;
  ticket: UrgencyPolicy;
  heartbeat?: z.output<typeof heartbeat> | undefined;
  /** Scenario name to the alert that must catch it. */
  alerts: Readonly<Record<string, string>>;
  /** Scenario name to what this team expects of it, besides what its file says. */
  expect: Readonly<Record<string, z.output<typeof addedExpectation>>>;
}

export function readPolicy({ value: written, near }: ConfigSection<typeof policyKeys>): PolicySettings {
  return {
    features: written.features ?? {},
    protocols: written.protocols,
    scenarios: written.scenarios?.map((text) => nameOrPath(text, near)),
    skip: written.skip,
    page: policyOf("page", written.page),
    ticket: policyOf("ticket", written.ticket),
    heartbeat: written.heartbeat,
    alerts: Object.assign(Object.create(null), written.alerts),
    expect: Object.assign(Object.create(null), written.expect),
  };
}

export const DEFAULT_POLICIES = {
  page: { labels: { severity: ["page", "critical"] }, within: 15 * MINUTE },
  ticket: { labels: { severity: ["ticket", "warning"] }, within: HOUR },
};

function policyOf(name: Urgency, written: z.output<typeof urgency> | undefined): UrgencyPolicy {
  return {
    ...DEFAULT_POLICIES[name],
    receiver: { service: `service-${name}`, workflow: `workflow-${name}` },
    receiverNamed: written?.receiver !== undefined,
    ...written,
  };
}
