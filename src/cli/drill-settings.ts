// The flags of `drill`: those of the command line, over the config's `drill` section.

import type { DrillOptions } from "../real/drill/options.js";
import type { DrillSettings } from "../setup/config/drill.js";
import type { ApiFlags } from "./api-options.js";
import type { ReportFlags } from "./reports.js";
import type { TargetOptions } from "./target-options.js";

export interface DrillFlags extends TargetOptions, ApiFlags, ReportFlags {
  upstream?: string;
  dependency?: string;
  dependencyListen?: string;
  liftEarly?: boolean;
  via?: string;
  listen?: string;
  rewriteHost?: boolean;
  traffic?: string;
  config?: string;
  server?: string;
  manifest?: string;
  webhook?: string;
  webhookTokenEnv?: string;
  match?: string[];
  upTo?: DrillOptions["upTo"];
  share?: string;
  client?: string[];
  tool?: string[];
  includeWrites?: boolean;
  cache?: boolean;
  silence?: boolean;
  timeLimit?: string;
  lead?: string;
  settle?: string;
  abortIf?: string[];
  linger?: string;
  yes?: boolean;
  dryRun?: boolean;
}

type Service = DrillSettings["prometheus"];

const TOKEN = ["tokenEnv", "tokenFile", "tokenUrl", "clientId", "clientSecretEnv", "scope"] as const;

export function withSettings(flags: DrillFlags, settings: DrillSettings = {}, isStdio = false): DrillFlags {
  const { dependency, webhook } = settings;
  // What the config gives for one address, above all a secret, is never sent to another.
  const kept = <T extends Service>(service: T, url: string | undefined): T | undefined =>
    url === undefined || (service && URL.canParse(url) && new URL(url).origin === new URL(service.url).origin)
      ? service
      : undefined;
  const upstream = isStdio ? undefined : kept(settings.upstream, flags.upstream);
  const stack = (["prometheus", "alertmanager"] as const).flatMap((source) => {
    const service = kept(settings[source], flags[source]);
    const hasToken = (flags[`${source}TokenEnv`] ?? flags[`${source}TokenFile`]) !== undefined;
    return Object.entries({
      [source]: service?.url,
      ...(!hasToken && { [`${source}TokenEnv`]: service?.token_env, [`${source}TokenFile`]: service?.token_file }),
      [`${source}HeaderEnv`]: headerFlags(service),
      [`${source}HeaderFile`]: service?.header_file,
    });
  });
  // The config's `listen` is where the server's clients send their tokens, so it never leads to a dependency.
  const dependencyListen =
    flags.dependency === undefined || flags.listen === undefined ? dependency?.listen : undefined;
  const isInFrontOfServer =
    flags.dependency === undefined || (flags.dependencyListen ?? dependencyListen) !== undefined;
  const written: Record<string, unknown> = {
    ...Object.fromEntries(stack),
    upstream: upstream?.url,
    ...(TOKEN.every((flag) => flags[flag] === undefined) && {
      ...{ tokenEnv: upstream?.token_env, tokenFile: upstream?.token_file, tokenUrl: upstream?.token_url },
      ...{ clientId: upstream?.client_id, clientSecretEnv: upstream?.client_secret_env, scope: upstream?.scope },
    }),
    ...{ headerEnv: headerFlags(upstream), headerFile: upstream?.header_file },
    ...{ liveUrl: upstream?.live_url, readyUrl: upstream?.ready_url },
    ...(upstream && { via: settings.via }),
    ...(!isStdio && { dependency: dependency?.url, dependencyListen, linger: settings.linger }),
    ...(!isStdio && isInFrontOfServer && { listen: settings.listen }),
    ...{ webhook: webhook?.listen, webhookTokenEnv: webhook?.token_env },
    ...(flags.call === undefined && { call: settings.call, arguments: settings.arguments, expect: settings.expect }),
    ...{ rewriteHost: settings.rewrite_host, match: settings.match, upTo: settings.up_to, silence: settings.silence },
    ...{ share: settings.share, client: settings.client, tool: settings.tool, timeLimit: settings.time_limit },
    ...{ liftEarly: settings.lift_early, lead: settings.lead, settle: settings.settle, traffic: settings.traffic },
    ...{ timeout: settings.timeout, protocol: settings.protocol, manifest: settings.manifest },
  };
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  // A safeguard is added to, never replaced.
  const abortIf = [...(settings.abort_if ?? []), ...(flags.abortIf ?? [])];
  return { ...written, ...Object.fromEntries(given), abortIf };
}

function headerFlags(service: Service): string[] | undefined {
  return service?.header_env && Object.entries(service.header_env).map((pair) => pair.join("="));
}
