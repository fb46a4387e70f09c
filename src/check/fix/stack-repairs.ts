// The edits that may let rules load, or a message be rendered.

import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { placesIn } from "../../base/places.js";
import { correctTypo, nearest } from "../../base/suggest.js";
import { builtInTemplates } from "../../prometheus/routing/message/built-in.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import { mapOf, pairOf } from "./yaml-text.js";

export function stackRepairs({ link, rules }: StackProblem, draft: Draft): Edit[] {
  if (link === "receiver") return templateRepairs(draft);
  return link === "rule" && rules ? loadRepairs(draft) : [];
}

function loadRepairs({ monitoring: { config, ruleSet }, texts }: Draft): Edit[] {
  const { file } = config.stack;
  const text = file === undefined ? undefined : texts.get(file);
  if (file === undefined || text === undefined) return [];
  const from = Math.max(text.search(/^rule_files:/m), 0) || text.search(/^\w+:/m);
  const place = placesIn(file, text)({ from, to: from });
  return ruleSet.sources.map((source) => {
    const path = relative(dirname(file), source.file).replaceAll(sep, "/");
    return {
      does: { kind: "load", file: path },
      key: `load ${path}`,
      place: () => place,
      splices(yaml) {
        const top = mapOf(yaml.entryAt(place)?.map);
        // Where the others are named by a container's folder, this one will be mounted beside them.
        const listed: unknown[] =
          (pairOf(top, "rule_files")?.value as { toJSON(): unknown[] } | undefined)?.toJSON() ?? [];
        const mounted = [listed].flat().map(String).find(isAbsolute);
        return [yaml.add(top, "rule_files", mounted ? join(dirname(mounted), path.split("/").at(-1)!) : path)];
      },
    };
  });
}

const FIELDS =
  "Receiver Status Alerts Firing Resolved GroupLabels CommonLabels CommonAnnotations ExternalURL Labels Annotations StartsAt EndsAt GeneratorURL Fingerprint SortedPairs Names Values".split(
    " ",
  );

/** A template or a field whose name is misspelt, or an alert's field that is asked of the whole group. */
function templateRepairs({ monitoring: { ruleSet, routing }, texts }: Draft): Edit[] {
  const files = [...texts].filter(
    ([file]) => file === routing?.file || !ruleSet.sources.some((source) => source.file === file),
  );
  const own = files.flatMap(([, text]) => [...text.matchAll(/\bdefine\s+\\?"([^"\\]+)/g)].map((match) => match[1]!));
  const defined = [...own, ...builtInTemplates.keys()];
  return files.flatMap(([file, text]) =>
    [...text.matchAll(/\{\{.*?\}\}/g)].flatMap((action) =>
      [...action[0].matchAll(/(?<=\btemplate\s+\\?")[^"\\]+|(?<=\.)[A-Za-z]\w+/g)].flatMap(({ 0: word, index }) => {
        const isField = action[0][index - 1] === ".";
        const meant = isField
          ? [correctTypo(word, FIELDS) ?? [], FIELDS.filter((field) => field === `Common${word}`)].flat()
          : defined.includes(word)
            ? []
            : nearest(word, defined, 1);
        const span = { from: action.index + index, to: action.index + index + word.length };
        return meant.map(
          (to): Edit => ({
            does: { kind: "replace", target: "a notification's template", from: word, to },
            key: `${file} ${action[0]} ${index} ${to} ${text.slice(0, span.from).split(action[0]).length}`,
            place: () => placesIn(file, text)(span),
            splices: () => [{ ...span, text: to }],
          }),
        );
      }),
    ),
  );
}
