// Lays out the keys of several files' schemas. A shape that comes a second time is named, and not repeated.
import { isDeepStrictEqual } from "node:util";
import { asCode, describeKey, formsOf, keysOf, writtenSchema } from "../../../src/base/schema-keys.js";

/** More choices or words than this are given only once. */
const FEW = 6;

const names = (keys) => keys.map(asCode).join(", ");
const sentences = (...all) => all.filter(Boolean).join(" ");

/** A likeness is told by the keys that are shared or by those that aren't, whichever are fewer. */
const namesNeeded = ({ shared, others }) => Math.min(shared.length, others.length);

/** A place in some file, as it is named from the file `from`. */
function nameOf({ path, file }, from) {
  if (!path) return file;
  return file === from ? asCode(path) : `${asCode(path)} in ${file}`;
}

/** The mappings with fixed keys that a value can be or hold, each with its path. */
function shapesIn(schema, path) {
  const shapes = formsOf(schema).flatMap((form) => {
    if (form.properties) return { path, shape: form };
    if (form.items) return shapesIn(form.items, `${path}[]`);
    return form.additionalProperties ? shapesIn(form.additionalProperties, `${path}.NAME`) : [];
  });
  // Where a list may be written as its one entry, the shape comes twice.
  return shapes.filter(({ shape }, i) => !shapes.slice(i + 1).some((later) => isDeepStrictEqual(later.shape, shape)));
}

export class KeyList {
  #shapes = [];
  #places = new Map();

  /** The paragraphs of one file: its plain keys, and then a section for each key that has keys of its own. */
  add(file, definition) {
    const { likeness, groups } = this.#layOut({ shape: writtenSchema(definition), path: "", file });
    const sections = groups.filter((lines) => lines.length > 1);
    return [
      likeness && `It ${likeness}`,
      ...paragraphs(groups.filter((lines) => !sections.includes(lines)).flat()),
      ...sections.flatMap(([{ path, text }, ...below]) => [`### ${asCode(path)}`, text, ...paragraphs(below)]),
    ].filter(Boolean);
  }

  /** Each group is the line of one key, and the lines of the keys below it. */
  #layOut(place, isOneOfSeveral = false) {
    const { shape, path, file } = place;
    const { shared = [], likeness } = this.#likenessOf(place);
    this.#shapes.push(place);
    const groups = keysOf(shape)
      .filter(({ name }) => !shared.includes(name))
      .map((key) => ({ ...key, required: key.required && !isOneOfSeveral }))
      .map((key) => this.#linesOf(key, shape.properties[key.name], path ? `${path}.${key.name}` : key.name, file));
    return { likeness, groups };
  }

  #linesOf(key, schema, path, file) {
    const forms = formsOf(schema);
    const own = this.#describe(key, { path, file });
    const shapes = shapesIn(schema, path);
    const inner = shapes.map((one) => ({ ...one, ...this.#layOut({ ...one, file }, shapes.length > 1) }));
    const text = sentences(
      own,
      forms.some((form) => form.properties) && forms.some((form) => form.type === "string" && !form.enum && !form.const)
        ? "Text or mapping."
        : "",
      ...inner.map((one) => one.likeness && `${one.path === path ? "It" : "Each"} ${one.likeness}`),
    );
    const isList = forms.every(({ type }) => type === "array");
    return [{ path: isList ? `${path}[]` : path, text }, ...inner.flatMap(({ groups }) => groups.flat())];
  }

  #describe(key, here) {
    const values = key.choices ?? key.keywords ?? [];
    const sameKey = key.description.split(" ").length > FEW && this.#firstPlace(JSON.stringify(key), here);
    if (sameKey) return `See ${sameKey}.`;
    const sameValues = values.length > FEW && this.#firstPlace(values.join(), here);
    return sameValues
      ? sentences(describeKey({ ...key, choices: [], keywords: [] }), `Values: see ${sameValues}.`)
      : describeKey(key);
  }

  /** Where this text first stood, unless that is here. */
  #firstPlace(text, here) {
    if (this.#places.has(text)) return nameOf(this.#places.get(text), here.file);
    this.#places.set(text, here);
    return undefined;
  }

  /** What it shares with the earlier shape that is most like it. One or two keys may be alike by chance. */
  #likenessOf({ shape: { properties }, file }) {
    const [best] = this.#shapes
      .map((earlier) => {
        const theirs = Object.keys(earlier.shape.properties);
        const shared = theirs.filter((name) => isDeepStrictEqual(earlier.shape.properties[name], properties[name]));
        return { earlier, shared, others: theirs.filter((name) => !shared.includes(name)) };
      })
      .filter(({ shared }) => shared.length > 2)
      .sort((a, b) => b.shared.length - a.shared.length || namesNeeded(a) - namesNeeded(b));
    if (!best) return {};
    const { earlier, shared, others } = best;
    const place = nameOf(earlier, file);
    const but = others.length > 0 ? `, except ${names(others)}` : "";
    const likeness =
      others.length < shared.length ? `has the keys of ${place}${but}.` : `shares ${names(shared)} with ${place}.`;
    return { shared, likeness };
  }
}

/** Neighbours with the same text share a paragraph. */
function paragraphs(lines) {
  const runs = [];
  for (const { path, text } of lines) {
    if (runs.at(-1)?.text === text) runs.at(-1).paths.push(path);
    else runs.push({ paths: [path], text });
  }
  return runs.map(({ paths, text }) => `**${names(paths)}**${text && `: ${text}`}`);
}
