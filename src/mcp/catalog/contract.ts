import { remember } from "../../base/memo.js";
import { resultShapes } from "../protocol/result-shapes.js";
import { checkList } from "./contract-list.js";
import { digestOf } from "./digest.js";
import type { CatalogFinding } from "./finding.js";
import { lint } from "./lint.js";
import { type Discovery, LIST_NAMES, type Manifest } from "./manifest.js";
import { isObject } from "./tool.js";

const NO_MANIFEST = {};
const checked = new WeakMap<object, Map<string, CatalogFinding[]>>();

/**
 * What the lint and the contract say of a discovery, with what blocks first. During a rollout there are several
 * manifests, and the one that fits best counts.
 */
export function checkContract(discovery: Discovery, manifests: readonly Manifest[]): CatalogFinding[] {
  // The digest leaves out fields, such as icons, that can still make clients refuse a tool.
  const shape = resultShapes(discovery.protocol).tools;
  const misfits = discovery.tools.filter((tool) => shape(tool));
  const key = digestOf(discovery.tools) + JSON.stringify({ ...discovery, tools: misfits });
  const verdicts = (manifests.length > 0 ? manifests : [undefined]).map((manifest) => {
    const owner = manifest ?? NO_MANIFEST;
    if (!checked.has(owner)) checked.set(owner, new Map());
    return remember(checked.get(owner)!, key, () => check(discovery, manifest), 64);
  });
  const blocks = (findings: CatalogFinding[]): number => findings.filter(({ blocking }) => blocking).length;
  return [...verdicts.sort((a, b) => blocks(a) - blocks(b) || a.length - b.length)[0]!];
}

function check(discovery: Discovery, manifest: Manifest | undefined): CatalogFinding[] {
  const breaches = manifest ? departuresFrom(manifest, discovery) : [];
  const owner = manifest?.owners.service;
  return [...breaches, ...lint(discovery, manifest?.lint)]
    .map((finding) => (owner === undefined ? finding : { owner, ...finding }))
    .sort((a, b) => Number(b.blocking) - Number(a.blocking));
}

/** How a server differs from a manifest. */
export function departuresFrom(manifest: Manifest, discovery: Discovery): CatalogFinding[] {
  return [...checkServer(discovery, manifest), ...LIST_NAMES.flatMap((list) => checkList(list, discovery, manifest))];
}

function checkServer(
  { protocol, serverInfo, capabilities, instructions }: Discovery,
  manifest: Manifest,
): CatalogFinding[] {
  const findings: CatalogFinding[] = [];
  if (manifest.protocols && !manifest.protocols.includes(protocol)) {
    const message = `the server speaks ${protocol}, and the manifest allows only ${manifest.protocols.join(", ")}`;
    findings.push({ kind: "protocol_not_allowed", blocking: true, message });
  }
  const { name, version } = manifest.server ?? {};
  if (name !== undefined && serverInfo?.name === undefined) {
    const message = `the server doesn't name itself, so it may or may not be "${name}"`;
    findings.push({ kind: "identity_unknown", blocking: false, message });
  } else if (name !== undefined && serverInfo?.name !== name) {
    const message = `the server calls itself "${serverInfo?.name}", not "${name}"`;
    findings.push({ kind: "wrong_server", blocking: true, message });
  } else if (version !== undefined && serverInfo?.version !== undefined && serverInfo.version !== version) {
    const message = `the server is at version ${serverInfo.version}, and the manifest was taken at ${version}`;
    findings.push({ kind: "version_changed", blocking: false, message });
  }
  for (const capability of manifest.capabilities.filter((path) => !declares(capabilities, path))) {
    findings.push({ kind: "capability_missing", blocking: true, message: `the server doesn't declare ${capability}` });
  }
  const isSnapshot = manifest.instructions !== undefined || manifest.tools.some(({ definition }) => definition);
  if (isSnapshot && (instructions ?? "") !== (manifest.instructions ?? "")) {
    findings.push({ kind: "description_changed", blocking: false, message: "the server's instructions changed" });
  }
  return findings;
}

/** An extension's name has dots of its own, so any key that starts the path may be its first step. */
function declares(capabilities: unknown, path: string): boolean {
  return (
    isObject(capabilities) &&
    Object.entries(capabilities).some(([key, value]) =>
      key === path ? Boolean(value) : path.startsWith(`${key}.`) && declares(value, path.slice(key.length + 1)),
    )
  );
}
