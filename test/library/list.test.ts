import { expect, test } from "vitest";
import { FAULTS } from "../../fakes/faults/all.js";
import { shippedScenarioNames } from "../../src/setup/scenario/library.js";
import { firedrill, folderWith } from "../support/cli.js";

test("list gives every shipped scenario, and tells the controls apart", async () => {
  const { code, json } = await firedrill(["list", "--json"]);
  expect([code, json.scenarios.map(({ name }) => name)]).toEqual([0, shippedScenarioNames()]);
  const named = Object.fromEntries(json.scenarios.map((scenario) => [scenario.name, scenario]));
  expect(named.healthy).toEqual({
    name: "healthy",
    about: "Nothing is wrong.",
    control: true,
    family: "controls",
    tags: [],
  });
  expect(named["outage-with-no-traffic"].control).toBe(false);
});

test("list --faults gives every fault", async () => {
  const { stdout } = await firedrill(["list", "--faults"]);
  for (const { name, about } of FAULTS.values()) expect(stdout.replace(/ +/g, " ")).toContain(` ${name} ${about}\n`);
});

test("list --faults gives the options of a fault that is named", async () => {
  const { stdout } = await firedrill(["list", "--faults", "stream-cut"]);
  expect(stdout.trim().split(/\n */)).toEqual([
    "edge layer",
    `stream-cut  ${FAULTS.get("stream-cut").about}`,
    "how: How the stream ends. Values: `close`, `reset`. Default `close`.",
  ]);
  const { json } = await firedrill(["list", "--faults", "stream-cut", "--json"]);
  expect(json.faults.map(({ options }) => options)).toEqual([
    [
      {
        name: "how",
        description: "How the stream ends.",
        required: false,
        choices: ["close", "reset"],
        default: "close",
      },
    ],
  ]);
  const { code, stderr } = await firedrill(["list", "--faults", "stream-cot"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('"stream-cut"')]);
});

test("a folder of one's own is listed as plain text, one scenario a line", async () => {
  const cwd = folderWith({ "drills/mine.yaml": 'about: "Two\\nlines \\e[31m"\nexpect: [quiet]' });
  const { stdout } = await firedrill(["list", "drills"], { cwd });
  expect(stdout).toMatch(/^drills\n {2}mine {2}Two lines \S+\n\n1 in all, 1 of them controls/);
  expect(stdout).not.toContain("\u001b");
});

test("a name that doesn't exist is bad input", async () => {
  const { code, stderr } = await firedrill(["list", "helthy"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('"healthy"')]);
});
