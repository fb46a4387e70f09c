// What a client offers, with its tidying taken off, so that the exact digests can be compared.
import { listed } from "../../base/words.js";
import { digestOf } from "../../mcp/catalog/digest.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import { differingFields, type Field } from "../../mcp/convergence/fields.js";
import { Tidying, type Traced } from "../../mcp/convergence/tidying.js";
import type { Look } from "./tap.js";
import { type Observer, serving, type Trial } from "./trial.js";

/**
 * A new client shows how it tidies the first catalog. It can't show that of a later catalog, as it may have kept part
 * of the first. So another client is started, which reads only the later one.
 */
export async function learnTidying(looks: Look[], trial: Trial, observer: Observer): Promise<Tidying> {
  const tidying = new Tidying();
  const glance = async (tools: Tool[]): Promise<void> => {
    const other = await observer.glance(serving(trial, tools));
    if ("offered" in other) tidying.learn(other.discovered, other.offered);
  };
  if (looks[0]?.stage !== "new")
    await glance(trial.setup.world.server.release.tools.map(({ definition }) => definition));
  const glanced = new Set<string>();
  for (const { stage, offered, discovered, evidence } of looks) {
    if (stage === "new") tidying.learn(discovered, offered);
    tidying.learnExact(discovered, offered);
    const digest = evidence.discoveredDigest;
    if (stage === "new" || !digest || glanced.has(digest) || tidying.explains(offered, discovered)) continue;
    glanced.add(digest);
    await glance(discovered);
  }
  return tidying;
}

export interface Untidied {
  clientDigest: string;
  /** How its tools differ from the server's, in words. */
  differences: string[];
  /** The changes of which it can't be told whether the client has them, in words. */
  unseen: string[];
}

export function untidy({ offered, discovered, served, evidence }: Look, tidying: Tidying): Untidied {
  const traced = offered.map((tool) => tidying.trace(tool, discovered));
  const tools = traced.map(({ tool }) => tool);
  return {
    clientDigest: digestOf(tools, evidence.protocolVersion),
    differences: [...ofNames(tools, served), ...ofDefinitions(traced, served)],
    unseen: traced.flatMap(({ tool, unkept }) =>
      unkept ? `it doesn't show the change to ${tool.name}, in ${fieldsInWords(unkept)}` : [],
    ),
  };
}

function ofNames(tools: Tool[], served: Tool[]): string[] {
  const [ours, theirs] = [tools, served].map((all) => all.map(({ name }) => name)) as [string[], string[]];
  const kinds = {
    "it doesn't offer": theirs.filter((name) => !ours.includes(name)),
    "the server doesn't have": ours.filter((name) => !theirs.includes(name)),
    "it offers more than once": ours.filter((name, index) => ours.indexOf(name) < index),
  };
  return Object.entries(kinds).flatMap(([words, names]) => (names.length > 0 ? `${words} ${listed(names)}` : []));
}

const MOST_DEFINITIONS = 10;

function ofDefinitions(traced: Traced[], served: Tool[]): string[] {
  const lines = traced.flatMap(({ tool, hidden, untidy }) => {
    if (hidden) return `its tidying hides the change to ${tool.name}, in ${fieldsInWords(hidden)}`;
    const theirs = served.find(({ name }) => name === tool.name);
    const fields = theirs ? (untidy ?? differingFields(theirs, tool)) : [];
    return fields.length > 0 ? `it has another definition of ${tool.name}, in ${fieldsInWords(fields)}` : [];
  });
  const more = lines.length - MOST_DEFINITIONS;
  return more > 1 ? [...lines.slice(0, MOST_DEFINITIONS), `${more} more tools differ`] : lines;
}

/** The arguments first, since they break calls. */
function fieldsInWords(fields: Field[]): string {
  const rank = ([top, keyword]: Field): number => (top !== "inputSchema" ? 2 : keyword === "properties" ? 0 : 1);
  return listed(fields.toSorted((a, b) => rank(a) - rank(b)).map((field) => field.join(".")));
}
