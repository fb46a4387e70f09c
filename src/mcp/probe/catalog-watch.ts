import { checkContract } from "../catalog/contract.js";
import { canonical, digestOf, pick, project } from "../catalog/digest.js";
import { type Discovery, LIST_NAMES, type Manifest } from "../catalog/manifest.js";
import type { Tool } from "../catalog/tool.js";
import type { CapabilityChange } from "./check.js";
import { type ClientProfile, incompatibilities } from "./client-profile.js";
import type { ProbeFinding } from "./finding.js";

interface Assessment {
  digest: string;
  findings: ProbeFinding[];
  changes: CapabilityChange[];
}

const CHANGES = [
  { change: "schema_changed", fields: ["inputSchema", "outputSchema", "annotations"] },
  { change: "description_changed", fields: ["title", "description"] },
] as const;

export const UNSTABLE_ORDER: ProbeFinding = {
  kind: "unstable_order",
  blocking: false,
  message: "the same tools came in another order, or with their keys in another order, which defeats prompt caches",
};

/** Judges each discovery and compares it with the one before. One that has not changed costs next to nothing. */
export class CatalogWatch {
  private last: (Assessment & { discovery: Discovery; outline: string; manifests: readonly Manifest[] }) | undefined;

  constructor(
    private readonly isHttp: boolean,
    private readonly profiles: readonly ClientProfile[],
  ) {}

  assess(discovery: Discovery, manifests: readonly Manifest[]): Assessment {
    const { last } = this;
    const { protocol, serverInfo, capabilities, instructions, ttlMs, tools } = discovery;
    const outline = JSON.stringify([protocol, serverInfo, capabilities, instructions, ttlMs]);
    const isSame = (list: (typeof LIST_NAMES)[number]): boolean => sameText(last?.discovery[list], discovery[list]);
    if (last?.outline === outline && sameItems(last.manifests, manifests) && LIST_NAMES.every(isSame)) {
      return { digest: last.digest, findings: last.findings, changes: [] };
    }
    const digest = digestOf(tools, protocol);
    const findings = [
      ...checkContract(discovery, [...manifests]),
      ...incompatibilities(discovery, this.isHttp, this.profiles),
    ];
    const changes = last && last.digest !== digest ? changesBetween(last.discovery.tools, tools) : [];
    this.last = { discovery, outline, manifests: [...manifests], digest, findings, changes };
    const isShuffled = last && isReordered(last.discovery.tools, tools, protocol);
    return { digest, changes, findings: isShuffled ? [...findings, UNSTABLE_ORDER] : findings };
  }
}

/** The digest hides order, so this compares the text as well. */
export function isReordered(before: Tool[], after: Tool[], protocol: string): boolean {
  if (sameItems(before, after) || digestOf(before, protocol) !== digestOf(after, protocol)) return false;
  const kept = (tools: Tool[]): Tool[] => tools.map((tool) => project(tool, protocol));
  return !sameText(kept(before), kept(after));
}

function sameItems(a: readonly object[], b: readonly object[]): boolean {
  return a.length === b.length && a.every((item, i) => item === b[i]);
}

function sameText(a: object[] | undefined, b: object[] | undefined): boolean {
  if (!a || !b) return a === b;
  return a.length === b.length && a.every((item, i) => item === b[i] || JSON.stringify(item) === JSON.stringify(b[i]));
}

function changesBetween(before: Tool[], after: Tool[]): CapabilityChange[] {
  const [old, now] = [before, after].map((tools) => new Map(tools.map((tool) => [tool.name, tool])));
  const changes = [...new Set([...old!.keys(), ...now!.keys()])].flatMap((name): CapabilityChange["change"][] => {
    const [was, is] = [old!.get(name), now!.get(name)];
    if (!was || !is) return [was ? "tool_removed" : "tool_added"];
    const differs = (fields: readonly string[]): boolean =>
      canonical(pick(was, fields)) !== canonical(pick(is, fields));
    return was === is ? [] : CHANGES.filter(({ fields }) => differs(fields)).map(({ change }) => change);
  });
  return changes.map((change) => ({ type: "capability_change", change }));
}
