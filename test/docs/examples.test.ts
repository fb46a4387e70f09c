// What holds for every page: its files load, its commands exist, and its links lead somewhere.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { parseYaml } from "../../src/base/document.js";
import { validate } from "../../src/base/validate.js";
import { program } from "../../src/cli/program.js";
import { configSchema } from "../../src/setup/config/schema.js";
import { KINDS } from "../base/kinds.js";
import { folderWith, ROOT } from "../support/cli.js";
import { FENCE, GENERATED, relativeLinks } from "./markdown.js";

const read = (file) => readFileSync(file, "utf8");
const pages = globSync(["*.md", "docs/**/*.md", "examples/*/*.md"], { cwd: ROOT }).sort();

const loadAs = (kind) => (text) => KINDS[kind].load(join(folderWith({ "example.yaml": text }), "example.yaml"));

/** The files that a config names aren't there. */
const loadConfig = (text) => validate(parseYaml({ file: "firedrill.yaml", text }), configSchema);

/** The first with one of an example's top-level keys loads it. An example of no known kind fails. */
const LOADERS = [
  // Other programs' files, or a part of one.
  [["apiVersion", "services", "jobs", "steps", "firedrill", "receivers", "scrape_configs"], () => {}],
  [["groups"], loadAs("rule file")],
  [["rules"], loadConfig],
  [["servers"], loadAs("monitor config")],
  [["gaps", "detection"], loadAs("baseline")],
  [["owners", "digests"], loadAs("manifest")],
  [["observedAt"], loadAs("evidence")],
  [["maxNameLength"], loadAs("client profile")],
  [["tools"], loadAs("fake")],
  [["prompts"], (text) => loadAs("fake")(`name: a\ntools: [{ name: a }]\n${text}`)],
  [["faults", "changes"], (text) => loadAs("scenario")(text.replace("fault: ./", `fault: ${ROOT}examples/faults/`))],
  [Object.keys(configSchema.shape), loadConfig],
];

/** The words of a command line that the program doesn't know. */
function unknownIn(line) {
  const words = line
    .replace(/"[^"]*"|'[^']*'/g, "TEXT")
    .split(/ (?:--|#|\||&&|>)(?: |$)/)[0]
    .split(/[\s[\]()|]+/)
    .filter(Boolean);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? "")) {
    const name = words.shift();
    command = command.commands.find((one) => one.name() === name);
    if (!command) return [name];
  }
  const known = ["--help", ...command.options.flatMap(({ long, short }) => [long, short])];
  return words.filter((word) => /^--?[a-z]/.test(word) && !known.includes(word.split("=")[0]));
}

function anchorsOf(file) {
  const headings = read(file)
    .replace(FENCE, "")
    .matchAll(/^#+ (.*)/gm);
  return [...headings].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("a wrong command or option is found", () => {
  const lines = ["prob URL", "rules test --seed 1", "probe --json -- node --inspect"];
  expect(lines.map(unknownIn)).toEqual([["prob"], ["--seed"], []]);
});

describe.each(pages)("%s", (page) => {
  const file = join(ROOT, page);
  const blocks = [...read(file).matchAll(FENCE)].map(([, language, text]) => ({ language, text }));
  const prose = read(file).replace(FENCE, "");

  test("its files load", () => {
    for (const { text } of blocks.filter(({ language }) => /^(ya?ml|json)$/.test(language))) {
      const documents = parseAllDocuments(text);
      expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
      const keys = Object.keys(documents[0]?.toJS() ?? {});
      if (keys.length === 0) continue;
      const [, load] = LOADERS.find(([marks]) => marks.some((mark) => keys.includes(mark))) ?? [];
      expect(load, text).toBeDefined();
      // The contributing guide's scenario is for a fault that the reader has yet to add.
      load(page === "CONTRIBUTING.md" ? text.replace(/fault: [\w-]+/, "fault: gateway-down") : text);
    }
  });

  test("its commands and options exist", () => {
    const code = [
      ...blocks.map(({ text }) => text.replaceAll("\\\n", " ")),
      ...[...prose.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span),
    ];
    const lines = code.flatMap((text) => [...text.matchAll(/(?:^ *|npx --no |[$|:] )mcp-firedrill(?:@\S+)? (.*)/gm)]);
    expect(lines.flatMap(([whole, line]) => unknownIn(line).map((word) => `${word} in ${whole}`))).toEqual([]);
  });

  // The name is not ours on the registry, and where npx can't ask, it installs what is missing.
  test("nothing in it would fetch the package by name", () => {
    const fetches =
      /\b(npx(?! --no )|dlx|bunx|npm (exec|x|i|install|add)|(pnpm|yarn) add)( -\S+)* mcp-firedrill(?![\w.-])/;
    expect(readFileSync(file, "utf8")).not.toMatch(fetches);
  });

  test("no line of its prose is over 200 characters, unless it is generated", () => {
    const lines = prose.startsWith(GENERATED) ? [] : prose.split("\n");
    expect(lines.filter((line) => line.length > 200)).toEqual([]);
  });

  test("its links resolve", () => {
    const isBroken = ({ path, anchor }) => {
      const target = path ? join(dirname(file), path) : file;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    };
    expect(relativeLinks(read(file)).filter(isBroken)).toEqual([]);
  });
});
