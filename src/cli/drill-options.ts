// From the flags of `drill` to its options. Nothing here sends a request.

import { existsSync } from "node:fs";
import type { z } from "zod";
import { orNothing } from "../base/attempt.js";
import { MINUTE } from "../base/duration.js";
import { readManifest } from "../mcp/catalog/manifest-file.js";
import { readSecret } from "../mcp/probe/credentials.js";
import { Redactor } from "../mcp/probe/redact.js";
import type { Matcher } from "../prometheus/promql/matchers.js";
import { parseMatchers } from "../prometheus/routing/file/matcher-syntax.js";
import type { GameDayOptions } from "../real/drill/options.js";
import type { Config } from "../setup/config/config.js";
import { CONFIG_NAMES } from "../setup/config/find.js";
import { loadConfig, parseConfig } from "../setup/config/load.js";
import { loadScenarios } from "../setup/scenario/library.js";
import { rate, share } from "../setup/scenario/schema.js";
import { apiOf } from "./api-options.js";
import { type DrillFlags, withSettings } from "./drill-settings.js";
import { parseDurationFlag, parseUrlFlag, readTarget, usage } from "./target-options.js";

export const TIME_LIMIT = 30 * MINUTE;
const HIGHEST_RATE = 100;

/** The reference config pins the reference alerts, which the team's stack need not have. */
export function drillConfig(file: string | undefined, server?: string): Config {
  return file || CONFIG_NAMES.some(existsSync)
    ? loadConfig({ config: file, server })
    : parseConfig(undefined, { server });
}

export async function readDrillOptions(
  selectors: string[],
  command: string[],
  given: DrillFlags,
): Promise<GameDayOptions & { linger: number | undefined }> {
  const config = drillConfig(given.config, given.server);
  const flags = withSettings(given, config.drill, command.length > 0);
  const named = selectors.length > 0 ? selectors : config.drill?.scenarios;
  if (!named)
    throw usage("no scenario was named", "Name one or more, or list them under drill.scenarios in firedrill.yaml.");
  const match = (flags.match ?? []).flatMap(matchersIn);
  refuseMisfits(
    command,
    flags,
    match.some((one) => isNarrow(one, config)),
  );
  const redactor = new Redactor();
  const ownRate = parsedAs("--traffic", rate, flags.traffic);
  if ((ownRate ?? 0) > HIGHEST_RATE)
    throw usage(`--traffic can be at most ${HIGHEST_RATE}/s`, "Give a lower rate: a drill is not a load test.");
  const { webhook, webhookTokenEnv: env, silence = false, includeWrites = false } = flags;
  const manifest = flags.manifest === undefined ? undefined : readManifest(flags.manifest);
  return {
    scenarios: loadScenarios(named),
    config,
    target: await readTarget(
      flags.upstream === undefined ? command : [parseUrlFlag("--upstream", flags.upstream)!],
      flags,
    ),
    manifest,
    redactor,
    dependency: parseUrlFlag("--dependency", flags.dependency),
    dependencyListen: flags.dependencyListen,
    via: parseUrlFlag("--via", flags.via),
    listen: flags.listen ?? "0",
    rewriteHost: flags.rewriteHost ?? false,
    rate: ownRate,
    prometheus: (await apiOf("prometheus", flags, redactor))!,
    alertmanager: await apiOf("alertmanager", flags, redactor),
    webhook: webhook === undefined ? undefined : { listen: webhook, token: env && readSecret({ env }, redactor) },
    match,
    upTo: flags.upTo ?? (silence ? "route" : "receiver"),
    cache: flags.cache,
    radius: { share: parsedAs("--share", share, flags.share), clients: flags.client, tools: flags.tool, includeWrites },
    silence,
    timeLimit: parseDurationFlag("--time-limit", flags.timeLimit) ?? TIME_LIMIT,
    liftEarly: flags.liftEarly ?? false,
    linger: parseLingerFlag(flags.linger),
    lead: parseWaitFlag("--lead", flags.lead),
    settle: parseWaitFlag("--settle", flags.settle) ?? 0,
    abortIf: flags.abortIf ?? [],
  };
}

/** A duration that may be none at all. */
function parseWaitFlag(flag: string, text: string | undefined): number | undefined {
  return text === "0" || text === "0s" ? 0 : parseDurationFlag(flag, text);
}

export function parseLingerFlag(text: string | undefined): number | undefined {
  return text === "forever" ? Infinity : parseWaitFlag("--linger", text);
}

function refuseMisfits(command: string[], flags: DrillFlags, isMatchNarrow: boolean): void {
  const { upstream, dependency, alertmanager, silence, webhook, upTo } = flags;
  const isStdio = command.length > 0 && dependency === undefined;
  const misfits: [unknown, string, string][] = [
    [
      (upstream === undefined) === (command.length === 0),
      "a drill needs exactly one server",
      "Give --upstream URL, or drill.upstream in firedrill.yaml, or -- and the command that starts it on stdio.",
    ],
    [
      !flags.prometheus,
      "a drill needs --prometheus",
      "Give the URL of the API where the alerts can be read, here or as drill.prometheus in firedrill.yaml.",
    ],
    [
      !alertmanager && (silence || webhook !== undefined || upTo === "route"),
      "--silence, --webhook and --up-to route need --alertmanager",
      "Give its URL.",
    ],
    [
      silence && !isMatchNarrow,
      "--silence needs a --match that only this server's alerts have, or it would silence the whole stack",
      "For example: --match environment=staging --match job=billing-mcp",
    ],
    [silence && upTo === "receiver", "a silenced alert reaches no receiver", "Leave out --silence or --up-to."],
    [flags.webhookTokenEnv !== undefined && webhook === undefined, "--webhook-token-env needs --webhook", "Add it."],
    [
      dependency !== undefined && flags.dependencyListen === undefined && (flags.tool ?? flags.via),
      "--tool and --via don't go with --dependency",
      "A request to a dependency names no tool, and the drill's own calls go straight to --upstream.",
    ],
    [
      flags.dependencyListen !== undefined && (dependency === undefined || upstream === undefined),
      "--dependency-listen needs --dependency and --upstream",
      "With both, one drill puts a proxy in front of the server and another in front of its dependency.",
    ],
    [flags.client?.includes(""), "--client is empty, which every client would match", "Name one."],
    [
      isStdio && (flags.listen ?? flags.via ?? flags.linger),
      "--listen, --via and --linger don't go with stdio",
      "Leave them out. On stdio, the client starts the drill in place of the server.",
    ],
    [
      isStdio && flags.json && !flags.dryRun,
      "on stdio, standard output belongs to the client, so --json has no place",
      "Use --html, --junit or --markdown.",
    ],
    [
      isStdio && !flags.yes && !flags.dryRun,
      "on stdio, standard input belongs to the client, so the drill cannot ask",
      "Read the plan with --dry-run, and then add --yes.",
    ],
  ];
  const misfit = misfits.find(([applies]) => applies);
  if (misfit) throw usage(misfit[1], misfit[2]);
}

/** It neither takes any value, nor picks alerts by their urgency or name, which other servers' alerts share. */
function isNarrow({ name, test }: Matcher, { page, ticket }: Config): boolean {
  const isShared = name === "alertname" || Object.hasOwn({ ...page.labels, ...ticket.labels }, name);
  return !isShared && !test("") && !test("any-other-value");
}

function matchersIn(text: string): Matcher[] {
  const matchers = orNothing(() => parseMatchers(text));
  if (matchers?.length) return matchers;
  throw usage(`--match cannot be "${text}"`, 'Give label matchers, such as job=billing or env=~"staging.*".');
}

function parsedAs<T>(flag: string, schema: z.ZodType<T>, text: string | undefined): T | undefined {
  const { data, error } = schema.optional().safeParse(text);
  if (error) throw usage(`${flag} cannot be "${text}": ${error.issues[0]!.message}`);
  return data;
}
