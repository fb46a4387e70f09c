// Patterns as finite automata, which is what lets one pattern be proved wider than another.
import { createRequire } from "node:module";
import type { CharSet, DFA, JS, NFA } from "refa";
import { orNothing } from "../../../base/attempt.js";
import { remember } from "../../../base/memo.js";
import { spend } from "../effort.js";
import { compilePattern } from "../regex.js";
import type { Solution } from "./answer.js";

type Alternative = JS.RegexppAst["pattern"]["alternatives"][number];
type Element = Alternative["elements"][number];

export interface Words {
  matching: string[];
  missing: string[];
  excluded: string[];
  min: number;
  max: number;
}

const require = createRequire(import.meta.url);
const refa = (): typeof import("refa") => require("refa");
const UNICODE = { maxCharacter: 0x10ffff };
const MOST_STATES = 3000;

/** What an automaton can't express is approximated so that "none" stays a proof. A value still needs checking. */
export function shortestWord({ matching, missing, excluded, min, max }: Words): Solution {
  const { DFA, Words } = refa();
  // refa throws on an automaton with too many states.
  const language = orNothing(() => {
    const others = complementOf(DFA.fromWords(excluded.map(Words.fromStringToUnicode), UNICODE));
    const limits = [...matching.map((text) => limitOf(text, true)), ...missing.map((text) => limitOf(text, false))];
    return limits.filter((limit) => limit !== undefined).reduce(intersect, others);
  });
  return language ? walk(language, min, max) : "unknown";
}

const limits = new Map<string, DFA | undefined>();

/** All the strings that match a pattern, or all that don't, and perhaps more. Undefined if refa can't build them. */
function limitOf(pattern: string, mustMatch: boolean): DFA | undefined {
  const source = compilePattern(pattern)?.unicode ? pattern : inUnicodeMode(pattern);
  return remember(limits, `${mustMatch} ${source}`, () =>
    orNothing(() => {
      const parser = refa().JS.Parser.fromLiteral({ source, flags: "u" });
      const language = languageOf(parser, parser.ast.pattern.alternatives, mustMatch, false);
      return mustMatch ? language : complementOf(language);
    }),
  );
}

/** Respells what only the old mode allows: a needless escape, as in `\_`, and a hyphen after a class, as in `[\w-.]`. */
function inUnicodeMode(pattern: string): string {
  const escaped = (character: string): string => `\\u{${character.charCodeAt(0).toString(16)}}`;
  return pattern.replace(/\\([wds])-|\\([^a-z\d])/gi, (_, set?: string, character?: string) =>
    set ? `\\${set}${escaped("-")}` : escaped(character!),
  );
}

/** Where in doubt, a `generous` language has too many words, and any other too few. */
function languageOf(parser: JS.Parser, alternatives: Alternative[], generous: boolean, atStart: boolean): DFA {
  const { NFA } = refa();
  const union = NFA.empty(UNICODE);
  for (const { elements } of alternatives) union.union(languageOfSequence(parser, [...elements], generous, atStart));
  return determinize(union);
}

function languageOfSequence(parser: JS.Parser, elements: Element[], generous: boolean, atStart: boolean): DFA {
  const { NFA } = refa();
  const [only] = elements;
  if (elements.length === 1 && (only?.type === "Group" || only?.type === "CapturingGroup")) {
    return languageOf(parser, only.alternatives, generous, atStart);
  }
  const isAnchor = (element: Element | undefined, kind: string): boolean =>
    element?.type === "Assertion" && element.kind === kind;
  const isStartFixed = (isAnchor(elements[0], "start") && elements.shift() !== undefined) || atStart;
  const isEndFixed = isAnchor(elements.at(-1), "end") && elements.pop() !== undefined;
  const conditions: DFA[] = [];
  while (isStartFixed && elements[0]?.type === "Assertion" && elements[0].kind === "lookahead") {
    const { alternatives, negate } = elements[0];
    const ahead = languageOf(parser, alternatives, generous !== negate, true);
    conditions.push(negate ? complementOf(ahead) : ahead);
    elements.shift();
  }
  const sequence = isStartFixed ? NFA.emptyWord(UNICODE) : NFA.all(UNICODE);
  for (const element of elements) {
    const { expression } = parser.parseElement(element, { assertions: generous ? "ignore" : "disable" });
    sequence.append(NFA.fromRegex(expression, UNICODE));
  }
  if (!isEndFixed) sequence.append(NFA.all(UNICODE));
  return conditions.reduce(intersect, determinize(sequence));
}

function determinize(nfa: NFA): DFA {
  const { DFA } = refa();
  return DFA.fromFA(nfa, new DFA.LimitedNodeFactory(MOST_STATES));
}

function intersect(left: DFA, right: DFA): DFA {
  const { DFA } = refa();
  return DFA.fromIntersection(left, right, new DFA.LimitedNodeFactory(MOST_STATES));
}

function complementOf(language: DFA): DFA {
  language.complement();
  return language;
}

interface Trail {
  characters: CharSet;
  before?: Trail;
}

/** Breadth first, one length at a time. A word longer than `min` by more than there are states has a loop to spare. */
function walk(language: DFA, min: number, max: number): Solution {
  const longest = Math.min(max, min + language.countNodes());
  const exits = new Map<DFA.Node, [DFA.Node, CharSet][]>();
  let reached = new Map<DFA.Node, Trail | undefined>([[language.initial, undefined]]);
  for (let length = 0; length <= longest && reached.size > 0; length++) {
    const next = new Map<DFA.Node, Trail>();
    for (const [state, before] of reached) {
      if (length >= min && language.finals.has(state)) return { value: spell(before) };
      for (const [to, characters] of remember(exits, state, () => readableFirst(state))) {
        spend();
        if (!next.has(to)) next.set(to, { characters, before });
      }
    }
    reached = next;
  }
  return "none";
}

function readableFirst(state: DFA.Node): [DFA.Node, CharSet][] {
  const rank = (characters: CharSet): number => Number(!/\w/.test(spell({ characters })));
  return [...state.out.invert(UNICODE.maxCharacter)].sort(([, a], [, b]) => rank(a) - rank(b));
}

function spell(trail: Trail | undefined): string {
  const { Words } = refa();
  const word: CharSet[] = [];
  for (let step = trail; step; step = step.before) word.push(step.characters);
  return Words.pickMostReadableWord(word.reverse())
    .map((character) => String.fromCodePoint(character))
    .join("");
}
