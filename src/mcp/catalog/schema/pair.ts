import { spend } from "../effort.js";
import { asList, asObject, describedNames, type SchemaDocument } from "./compile.js";
import * as f from "./formula.js";
import { all, any, type Formula, implies, not } from "./formula.js";
import { holds } from "./holds.js";
import { SchemaPlace, type Step } from "./place.js";

/** One spot in a value, as the schema of its sender and the schema of its receiver see it. */
export class SchemaPair {
  #senderAssumptions?: Formula;

  private constructor(
    readonly sender: SchemaPlace,
    readonly receiver: SchemaPlace,
    /** Every pair of these two documents, so that a walk through recursive schemas ends. */
    private readonly family: { pairs: Map<string, SchemaPair>; ids: Map<unknown, number> },
    private readonly isRoot = false,
  ) {}

  static of(sender: SchemaDocument, receiver: SchemaDocument): SchemaPair {
    const family = { pairs: new Map(), ids: new Map() };
    return new SchemaPair(
      new SchemaPlace(sender, [sender.root]),
      new SchemaPlace(receiver, [receiver.root]),
      family,
      true,
    );
  }

  at(step: Step): SchemaPair {
    const { pairs, ids } = this.family;
    const [sent, received] = [this.sender.originsAt(step), this.receiver.originsAt(step)];
    const idOf = (origin: unknown): number => ids.get(origin) ?? ids.set(origin, ids.size).size - 1;
    const key = `${sent.map(idOf)} ${received.map(idOf)}`;
    spend(this.sender.parts.length + this.receiver.parts.length);
    if (!pairs.has(key)) {
      const places = [
        new SchemaPlace(this.sender.document, sent),
        new SchemaPlace(this.receiver.document, received),
      ] as const;
      pairs.set(key, new SchemaPair(...places, this.family));
    }
    return pairs.get(key)!;
  }

  /** The steps that both schemas describe. */
  get sharedSteps(): Step[] {
    const { sender, receiver } = this;
    const from = Math.max(sender.tupleLength, receiver.tupleLength);
    const steps: Step[] = [
      ...[...sender.fields.keys()].map((key) => ({ key })),
      ...Array.from({ length: from }, (_, index) => ({ index })),
      { from },
      "other",
    ];
    return steps.filter((step) => sender.originsAt(step).length > 0 && receiver.originsAt(step).length > 0);
  }

  /** Says of a value what `formula` says of the one a step inside it. */
  within(step: Step, formula: Formula): Formula {
    if (step === "other") return f.properties(not(f.among([...this.sender.fields.keys()])), formula);
    if ("key" in step) return f.property(step.key, formula);
    return "index" in step ? f.item(step.index, formula) : f.itemsFrom(step.from, formula);
  }

  /**
   * The one thing assumed of a sender beyond its schema: where that lists its fields, it doesn't happen to send one
   * that only the receiver lists. Without this, every new optional argument would break an open object.
   */
  get senderAssumptions(): Formula {
    if (this.#senderAssumptions) return this.#senderAssumptions;
    let senderAssumptions: Formula;
    this.#senderAssumptions = f.later(() => senderAssumptions);
    const inner = this.sharedSteps.map((step) => {
      const isDescribed = typeof step === "object" && "key" in step ? this.sender.fields.get(step.key)! : f.TRUE;
      return implies(isDescribed, this.within(step, this.at(step).senderAssumptions));
    });
    const strangers = [...this.receiver.fields.keys()].filter((key) => this.sender.fields.get(key) !== f.TRUE);
    senderAssumptions = all([...strangers.map((key) => implies(f.has(key), this.#maySend(key))), ...inner]);
    this.#senderAssumptions = senderAssumptions;
    return senderAssumptions;
  }

  #maySend(key: string): Formula {
    const { parts, fields, document, origins } = this.sender;
    spend(parts.length);
    const invitations = parts.filter(
      ({ schema }) =>
        holds(describedNames(schema), key) !== false ||
        asList(schema.required).includes(key) ||
        document.dependenciesOf(schema).some(([trigger]) => trigger === key) ||
        ["enum", "const", "propertyNames"].some((keyword) => keyword in schema) ||
        ![f.TRUE, f.FALSE].includes(document.formulaOf(schema.additionalProperties ?? schema.unevaluatedProperties)),
    );
    const listing = parts.filter(({ schema }) => Object.keys(asObject(schema.properties)).length > 0);
    const freeForm = origins.filter((origin) => new SchemaPlace(document, [origin]).fields.size === 0);
    // A root with no fields is a tool with no arguments. Anywhere else it is an object that may hold anything.
    const isFreeForm = any([not(any(listing.map(({ when }) => when))), ...freeForm.map(document.formulaOf)]);
    return any([...invitations.map(({ when }) => when), this.isRoot && fields.size === 0 ? f.FALSE : isFreeForm]);
  }
}
