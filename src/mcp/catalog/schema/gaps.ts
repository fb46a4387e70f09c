// Takes the receiver's schema apart into its demands, and asks of each whether the sender can fail it.
import type { Solution, Solve } from "./answer.js";
import * as f from "./formula.js";
import { all, any, type Formula, implies, not, splitConjuncts } from "./formula.js";
import { holds } from "./holds.js";
import type { SchemaPair } from "./pair.js";
import type { Step } from "./place.js";

/** A demand that the sender can fail, or can't be shown to meet. */
export interface SchemaGap {
  steps: Step[];
  pair: SchemaPair;
  demand: Formula;
  /** A whole value, from the root. */
  answer: Exclude<Solution, "none">;
}

interface Spot {
  steps: Step[];
  pair: SchemaPair;
  /** Turns a demand on this spot into one on the whole value. */
  lift: (demand: Formula) => Formula;
  /** What the sender plainly guarantees here. */
  given: Set<Formula>;
  isInRecursion?: boolean;
}

const MOST_GAPS = 100;

/** Fills `gaps` as it goes, so that they outlive a search that is cut short. None means that all that is sent fits. */
export function findGaps(root: SchemaPair, sent: Formula, solve: Solve, gaps: SchemaGap[]): void {
  const unfolded = new Set<Formula>();
  let isCutShort = false;
  const ask = (demand: Formula): Solution => solve(all([sent, not(demand)]));

  function descend(spot: Spot, step: Step, demand: Formula, wrap: (inner: Formula) => Formula): void {
    const isHere = (it: Formula): it is f.Op<"property" | "items"> =>
      typeof step === "object" &&
      ("key" in step ? it.op === "property" && it.key === step.key : it.op === "items" && it.from === 0);
    const given = [...spot.given].filter(isHere).flatMap(({ of }) => splitConjuncts(of));
    const lift = (inner: Formula): Formula => spot.lift(wrap(inner));
    visit({ ...spot, steps: [...spot.steps, step], pair: spot.pair.at(step), lift, given: new Set(given) }, demand);
  }

  function report({ steps, pair, lift, isInRecursion }: Spot, demand: Formula): void {
    const answer = ask(lift(demand));
    if (answer === "none") return;
    const isEcho = (gap: SchemaGap): boolean => gap.demand === demand && typeof gap.answer === typeof answer;
    if (!(isInRecursion && gaps.some(isEcho))) gaps.push({ steps, pair, demand, answer });
  }

  function visit(spot: Spot, demand: Formula): void {
    if (spot.given.has(demand) || ask(spot.lift(demand)) === "none") return;
    if (gaps.length >= MOST_GAPS || unfolded.has(demand)) isCutShort = true;
    else if (demand.op === "all") for (const part of demand.parts) visit(spot, part);
    else if (demand.op === "later") {
      unfolded.add(demand);
      postponed.push(() => visit({ ...spot, isInRecursion: true }, demand.get()));
    } else if (demand.op === "property")
      descend(spot, { key: demand.key }, demand.of, (of) => f.property(demand.key, of));
    else if (demand.op === "item") descend(spot, { index: demand.index }, demand.of, (of) => f.item(demand.index, of));
    else if (demand.op === "items")
      descend(spot, { from: demand.from }, demand.of, (of) => f.itemsFrom(demand.from, of));
    else if (demand.op === "properties") visitProperties(spot, demand);
    else if (demand.op === "any" && demand.parts.length > 0) visitUnion(spot, demand.parts);
    else report(spot, demand);
  }

  function visitProperties(spot: Spot, { keys, of }: f.Op<"properties">): void {
    const fields = [...spot.pair.sender.fields.keys()].filter((key) => holds(keys, key));
    for (const key of fields) visit(spot, f.property(key, of));
    descend(spot, "other", of, (inner) => f.properties(all([keys, not(f.among(fields))]), inner));
  }

  /** A union demands one of its types, then one of its tags, then what the branch with that tag demands. */
  function visitUnion(spot: Spot, branches: Formula[]): void {
    const typed = branches.map(typesOf);
    const types = f.ofType(...typed.flat());
    const tags = branches.map((branch, index) =>
      all([f.ofType(...typed[index]!), ...splitConjuncts(branch).filter(isTag)]),
    );
    const under = (condition: Formula): Spot => ({ ...spot, lift: (inner) => spot.lift(implies(condition, inner)) });
    const shared = new Set([...spot.given].flatMap((it) => (it.op === "any" ? it.parts : it)));
    report(spot, types);
    report(under(types), any(tags));
    for (const tag of new Set(tags)) {
      const alike = branches.filter((_, index) => tags[index] === tag);
      if (alike.every((branch) => shared.has(branch))) {
        // Hardly ever to blame, and a large union has too many to ask about.
        isCutShort = true;
        continue;
      }
      if (ask(spot.lift(implies(tag, any(alike)))) === "none") continue;
      const inside = under(all([tag, not(any(branches.filter((_, index) => tags[index] !== tag)))]));
      if (alike.length === 1 && branches.every((branch) => branch.op !== "not")) visit(inside, alike[0]!);
      else report(inside, any(branches));
    }
  }

  const whole = root.receiver.formula;
  const answer = ask(whole);
  if (answer === "none") return;
  // Stands in until the parts are known, and for any that the search doesn't reach.
  const overall: SchemaGap = { steps: [], pair: root, demand: whole, answer };
  const postponed = [
    () => visit({ steps: [], pair: root, lift: (it) => it, given: new Set(splitConjuncts(sent)) }, whole),
  ];
  let isFinished = false;
  try {
    for (const next of postponed) next();
    isFinished = !isCutShort;
  } finally {
    const isExplained = gaps.some((gap) => answer === "unknown" || gap.answer !== "unknown");
    if (!isFinished && !isExplained) gaps.push(overall);
  }
}

function typesOf(branch: Formula): f.Type[] {
  const limits = splitConjuncts(branch.op === "later" ? branch.get() : branch);
  return f.TYPES.filter((type) =>
    limits.every((limit) =>
      limit.op === "enum"
        ? limit.values.map(f.jsonType).includes(type)
        : limit.op !== "type" || limit.types.includes(type),
    ),
  );
}

/** What tells one branch of a union from the others: its constants, or a property's constant. */
function isTag(demand: Formula): boolean {
  if (demand.op !== "property") return demand.op === "enum";
  return splitConjuncts(demand.of).some((part) => part.op === "enum" && part.values.length === 1);
}
