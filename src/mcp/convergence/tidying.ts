// A client seldom offers its model a tool exactly as it was listed. It prefixes the name, drops a field, or rewrites
// the schema. How it shows a catalog that it has just read is its tidying, and any other difference is staleness.
import { listed as inWords } from "../../base/words.js";
import { canonical } from "../catalog/digest.js";
import type { Tool } from "../catalog/tool.js";
import { differingFields, type Field, isSame, overlap, valueAt } from "./fields.js";
import { keepsArguments, type Pair, pairTools } from "./pairing.js";

/** What one of a client's tools stands for. */
export interface Traced {
  /** The definition of which it is the tidied form. Failing that it is itself, under the server's name for it. */
  tool: Tool;
  /** Where it departs from the tidied form of what the client discovered. */
  untidy?: Field[];
  /** Changes that the client discovered, and that its tidying hides. `tool` is then the definition before them. */
  hidden?: Field[];
  /** Changes to a field that the client shows of no tool. */
  unkept?: Field[];
}

export class Tidying {
  /** Oldest first. */
  readonly #pairs: Pair[] = [];
  /** The server's name for each that the client has shown. */
  readonly #names = new Map<string, string>();

  /** `shown` must come from a client that has read no other catalog than `listed`. */
  learn(listed: Tool[], shown: Tool[]): void {
    const pairs = this.#withFirstPrefix(pairTools(listed, shown));
    for (const pair of pairs) this.#names.set(pair.shown.name, pair.listed.name);
    for (const pair of pairs.filter(keepsArguments)) this.#add(pair);
  }

  /** A tool that is offered just as it was discovered needs no other client to vouch for it. */
  learnExact(discovered: Tool[], offered: Tool[]): void {
    for (const tool of offered) if (sameAmong(tool, discovered)) this.#add({ listed: tool, shown: tool });
  }

  /** Whether each offered tool is a discovered one, as the client is known to show it. */
  explains(offered: Tool[], discovered: Tool[]): boolean {
    return offered.every((tool) => this.#sourceOf(tool, discovered));
  }

  trace(offered: Tool, discovered: Tool[]): Traced {
    const exact = sameAmong(offered, discovered);
    if (exact) return { tool: exact };
    const source = this.#sourceOf(offered, discovered);
    if (source) return this.#withHiddenChanges(source, discovered);
    const older = this.#showing(offered).at(-1);
    if (older) return { tool: older.listed };
    const name = this.#names.get(offered.name) ?? offered.name;
    const due = this.#pairs.find(({ listed }) => listed.name === name && sameAmong(listed, discovered));
    return { tool: { ...offered, name }, ...(due && { untidy: differingFields(due.shown, offered) }) };
  }

  /** What it does to tools, such as "adds inputSchema.additionalProperties". */
  habits(): string[] {
    const fields = { drops: new Set<string>(), adds: new Set<string>(), rewrites: new Set<string>() };
    for (const { listed, shown } of this.#pairs) {
      for (const field of differingFields(listed, shown)) {
        const lacks = (tool: Tool): boolean => valueAt(tool, field) === undefined;
        const general = field.map((key, depth) => (field[depth - 1] === "properties" ? "*" : key));
        fields[lacks(shown) ? "drops" : lacks(listed) ? "adds" : "rewrites"].add(general.join("."));
      }
    }
    return Object.entries(fields).flatMap(([verb, all]) =>
      all.size > 0 ? `${verb} ${inWords([...all].sort(), 6)}` : [],
    );
  }

  #add(pair: Pair): void {
    if (!this.#sourceOf(pair.shown, [pair.listed])) this.#pairs.push(pair);
  }

  #showing(offered: Tool): Pair[] {
    return this.#pairs.filter(({ shown }) => shown.name === offered.name && isSame(shown, offered));
  }

  #sourceOf(offered: Tool, discovered: Tool[]): Pair | undefined {
    return this.#showing(offered).find(({ listed }) => sameAmong(listed, discovered));
  }

  #withHiddenChanges(now: Pair, discovered: Tool[]): Traced {
    const first = this.#pairs.findIndex(({ listed }) => listed.name === now.listed.name && isSame(listed, now.listed));
    const earlier = this.#pairs
      .slice(0, first)
      .filter(({ listed, shown }) => listed.name === now.listed.name || shown.name === now.shown.name)
      .filter(({ listed }) => !sameAmong(listed, discovered));
    const isKept = ([key]: Field): boolean => this.#pairs.some(({ shown }) => (shown[key!] ?? null) !== null);
    const unkept: Field[] = [];
    for (const before of earlier) {
      const fields = hiddenChanges(before, now);
      if (fields.some(isKept)) return { tool: before.listed, hidden: fields.filter(isKept) };
      unkept.push(...fields);
    }
    return { tool: sameAmong(now.listed, discovered)!, ...(unkept.length > 0 && { unkept }) };
  }

  /** A client may prefix tool names by connection. This gives a later connection's tools the first one's prefix. */
  #withFirstPrefix(pairs: Pair[]): Pair[] {
    const known = pairs.flatMap(({ listed, shown }) => {
      const first = this.#pairs.find((pair) => pair.listed.name === listed.name);
      return first ? [[first.shown.name, shown.name] as const] : [];
    });
    if (known.length === 0) return pairs;
    const [first, later] = known[0]!;
    let shared = 0;
    while (shared < first.length && first.at(-1 - shared) === later.at(-1 - shared)) shared++;
    const [ours, theirs] = [first, later].map((name) => name.slice(0, name.length - shared)) as [string, string];
    if (!pairs.every(({ shown }) => shown.name.startsWith(theirs))) return pairs;
    const renamed = (name: string): string => ours + name.slice(theirs.length);
    if (!known.every(([one, other]) => one === renamed(other))) return pairs;
    return pairs.map(({ listed, shown }) => ({ listed, shown: { ...shown, name: renamed(shown.name) } }));
  }
}

function sameAmong(tool: Tool, tools: Tool[]): Tool | undefined {
  return tools.find((one) => one.name === tool.name && isSame(one, tool));
}

/** The server's changes that leave no mark on what the client shows. */
function hiddenChanges(before: Pair, now: Pair): Field[] {
  const changes = differingFields(before.listed, now.listed);
  const marks = differingFields(before.shown, now.shown);
  const unmarked = changes.filter((change) => {
    const value = valueAt(now.listed, change);
    const wasShownAlready = value !== undefined && isSame(value, valueAt(now.shown, change));
    return !wasShownAlready && !marks.some((mark) => overlap(mark, change));
  });
  const elsewhere = marks.filter((mark) => !changes.some((change) => overlap(mark, change)));
  return unmarked.filter((change) => !elsewhere.some((mark) => showsElsewhere(mark, change, before, now)));
}

/** A client may show a change in another place: a limit in a description, or a definition where it is referred to. */
function showsElsewhere(mark: Field, change: Field, before: Pair, now: Pair): boolean {
  if (mark[0] === change[0] && mark.at(-1) === change.at(-1)) return true;
  // Where every argument is made required, this list follows any new argument, and tells of nothing else.
  if (mark.at(-1) === "required") return false;
  if (["$defs", "definitions"].includes(change[1]!)) return mark[0] === change[0];
  if (change.length > 1 && overlap(mark, change.slice(0, -1))) return true;
  const value = canonical(valueAt(now.listed, change)).replace(/^"|"$/g, "");
  const holdsValue = ({ shown }: Pair): boolean => canonical(valueAt(shown, mark)).includes(value);
  return holdsValue(now) && !holdsValue(before);
}
