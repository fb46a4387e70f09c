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
  oauth: feature("Callers use OAuth. Default: true."),
  sessions: feature("The server keeps sessions. Default: true."),
  stdio: feature("The server also runs over stdio."),
  discovery: feature("Prometheus uses service discovery for the server. Default: true, unless its targets are static."),
});

const carried = z.array(z.string());

const urgency = z.strictObject({
  labels: byLabel(oneOrMore(labelText))
    .refine((labels) => Object.keys(labels).length > 0, "needs a label, such as severity")
    .optional()
    .describe("An alert has this urgency if each of these labels has a listed value."),
  within: positiveDuration.optional().describe("The time allowed from a fault's start to the notification."),
  resolves_within: positiveDuration
    .optional()
    .describe("The time allowed from a fault's end until its alert resolves. Default: no limit."),
  receiver: z
    .union([
      z.string().transform((name) => ({ service: name, workflow: name })),
      z.strictObject({
        service: z.string().describe("The service owner's receiver."),
        workflow: z.string().describe("The workflow owner's receiver."),
      }),
    ])
    .optional()
    .describe("One receiver for both owners, or one for each. Default: `service-page`, `workflow-ticket` and so on."),
  carries: z
    .union([
      carried.transform((names) => ({ service: names, workflow: names })),
      z.strictObject({
        service: carried.optional().describe("For the service owner."),
        workflow: carried.optional().describe("For the workflow owner."),
      }),
    ])
    .optional()
    .describe("Labels or annotations that every such notification must have."),
});

const page = urgency.extend({
  once: z
    .boolean()
    .optional()
    .describe("Fails a scenario that pages an owner twice, or opens a ticket during the page."),
});

const addedExpectation = z.strictObject({
  panel: z.string().optional().describe("A dashboard panel that must show the fault."),
  labels: byLabel(labelText).optional().describe("Labels that the first alert must have."),
  carries: carried.optional().describe("Labels or annotations that the first notification must have."),
  within: positiveDuration
    .optional()
    .describe("A tighter deadline for the first notification. It doesn't shorten the fault."),
  resolves_within: positiveDuration.optional().describe("How soon after the fault the first alert must resolve."),
  beside: z
    .string()
    .regex(/^[\w-]+$/, "expected a shipped scenario's name")
    .optional()
    .describe("A shipped scenario that a second server goes through meanwhile."),
});

const heartbeat = z.strictObject({
  receiver: z.string().describe("The Alertmanager receiver of your dead man's switch."),
  every: positiveDuration.prefault("10m").describe("The longest silence that the switch allows."),
});

export const policyKeys = {
  page: page.optional().describe("What counts as a page. Default: severity page or critical, within 15m."),
  ticket: urgency.optional().describe("What counts as a ticket. Default: severity ticket or warning, within 1h."),
  heartbeat: heartbeat.optional().describe("Tests that an always-firing alert keeps arriving."),
  features: features
    .optional()
    .describe("What the server supports. Scenarios that need a missing feature are left out."),
  protocols: z
    .array(z.enum(PROTOCOLS))
    .min(1, "needs at least one entry")
    .optional()
    .describe("The MCP versions that the server speaks. Default: those of `server`, or else all."),
  scenarios: z
    .array(pathKey)
    .min(1, "needs at least one entry")
    .optional()
    .describe("The scenarios to run, as names, files or folders. Default: the library."),
  skip: z.array(z.string()).optional().describe("Scenarios, groups or tags to leave out, such as `oauth`."),
  alerts: z
    .record(z.string(), z.string())
    .optional()
    .describe("The alert that must catch each named scenario. Default: any alert with the right urgency."),
  expect: z.record(z.string(), addedExpectation).optional().describe("Extra expectations for each named scenario."),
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
