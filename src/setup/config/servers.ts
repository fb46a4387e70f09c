// Several servers in one firedrill.yaml. Each is read as a config of its own: the shared keys, under its entry's.

import type { Located, Path } from "../../base/document.js";
import { InputError, type Problem } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { listed } from "../../base/words.js";
import type { Config } from "./config.js";
import type { ConfigFile } from "./schema.js";

/** They describe one server, and would be taken for the truth about another. */
const NEVER_SHARED = ["server", "sample", "metrics", "profiles", "replica_labels"] as const;

/** A server adds to these key by key. Any other key of its own replaces the shared one. */
const MERGED = ["prometheus", "target", "intervals", "features", "page", "ticket", "alerts", "expect", "drill"];

export const serverNamesIn = ({ servers }: ConfigFile): string[] => Object.keys(servers ?? {});

/** The server that a command is about. Undefined if the file has no `servers`. */
export function chooseServer({ value, placeOf }: Located<ConfigFile>, wanted: string | undefined): string | undefined {
  const names = serverNamesIn(value);
  if (wanted === undefined ? names.length < 2 : names.includes(wanted)) return wanted ?? names[0];
  const place = placeOf(["servers"]);
  if (names.length === 0)
    throw new InputError({ ...place, message: "this config has no `servers`", next: "Leave out --server." });
  if (wanted !== undefined)
    throw new InputError({ ...place, message: `there is no server "${wanted}"`, next: didYouMean(wanted, names) });
  throw new InputError({
    ...place,
    message: `this command takes one server, and the config has ${listed(names, Infinity)}`,
    next: `Say which is meant, as in --server ${names[0]}.`,
  });
}

/** The file as it would be written for this server alone, with the way back to its real lines. */
export function fileOfServer(file: Located<ConfigFile>, name: string | undefined): Located<ConfigFile> {
  if (name === undefined) return file;
  refuseMisplaced(file);
  const { servers, ...rest } = file.value;
  const [shared, own] = [rest, servers![name]!] as [Record<string, object>, Record<string, object>];
  const merged = MERGED.filter((key) => shared[key] && own[key]);
  const isShared = ([key, inner]: Path): boolean =>
    merged.includes(key as string)
      ? inner !== undefined && !(inner in own[key as string]!) && inner in shared[key as string]!
      : key !== undefined && key in shared && !(key in own);
  const value: ConfigFile = {
    ...shared,
    ...own,
    ...Object.fromEntries(merged.map((key) => [key, { ...shared[key], ...own[key] }])),
  };
  // What is said of the shared stack holds, whatever a server adds.
  if (rest.prometheus?.guess) value.prometheus = { ...value.prometheus, guess: true };
  if (rest.prometheus?.vouch)
    value.prometheus = { ...value.prometheus, vouch: [...rest.prometheus.vouch, ...value.prometheus!.vouch!] };
  return { value, placeOf: (path) => file.placeOf(isShared(path) ? path : ["servers", name, ...path]) };
}

function refuseMisplaced({ value, placeOf }: Located<ConfigFile>): void {
  const problems: Problem[] = [
    ...NEVER_SHARED.filter((key) => value[key] !== undefined).map((key) => ({
      ...placeOf([key]),
      message: `${key} describes one server, so it can't be at the top level beside \`servers\``,
      next: "Move it into that server's entry. Servers that are alike can share it through a YAML anchor.",
    })),
    ...Object.entries(value.servers!)
      .filter(([, { prometheus, target }]) => prometheus?.job === undefined && target === undefined)
      .map(([name]) => ({
        ...placeOf(["servers", name]),
        message: `nothing says which series belong to ${name}`,
        next: 'Name its job, as in "prometheus: { job: NAME }", or give its labels under `target`.',
      })),
  ];
  if (problems.length > 0) throw new InputError(problems);
}

/** `configs` has one for each server. */
export function withOthers(config: Config, configs: Config[]): Config {
  const others = configs
    .filter((other) => other !== config)
    .map((other) => {
      const ownLabels = labelsOnlyOf(other, [config]);
      if (ownLabels.length > 0) return { ...other, serverName: other.serverName!, ownLabels };
      throw new InputError({
        ...other.placeOf([]),
        message: `no label tells the series of ${other.serverName} from those of ${config.serverName}`,
        next: "Give each its own job, or under `target` a label in which they differ.",
      });
    });
  return others.length === 0 ? config : { ...config, others, metrics: { ...config.metrics, others } };
}

/** The labels of its targets, with the values that no target of `others` has. */
export function labelsOnlyOf(config: Config, others: readonly Config[]): [string, string][] {
  const theirs = others.flatMap(labelsOf);
  return labelsOf(config).filter(([name, value]) => !theirs.some(([n, v]) => n === name && v === value));
}

function labelsOf({ targets }: Config): [string, string][] {
  return targets.flatMap(({ labels, instances }) => [
    ...Object.entries(labels),
    ...instances.map((instance): [string, string] => ["instance", instance]),
  ]);
}
