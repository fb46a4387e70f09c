// Each page's commands, run in order on a copy of the example team, print what the page shows.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../support/cli.js";
import { FENCE } from "./markdown.js";

function commandsIn(page) {
  const blocks = [...readFileSync(join(ROOT, page), "utf8").matchAll(FENCE)];
  return blocks
    .flatMap(([, , text]) => text.split(/^\$ npx --no mcp-firedrill /m).slice(1))
    .map((text) => /^(.*?)\n(.*)/s.exec(text).slice(1));
}

/** A line with only `…` stands for any lines. */
function patternOf(shown) {
  const parts = shown.split(/^…\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join("(?:.*\\n)*")}$`);
}

test.each([
  ["README.md", "5m"],
  ["docs/guides/ci.md", "12m"],
  ["docs/guides/fix.md", "5m"],
  ["docs/guides/mutation.md", "5m"],
  ["docs/reference/coverage.md", "5m"],
])("%s, where OrdersToolErrors has `for: %s`", async (page, holdFor) => {
  const cwd = folderWith();
  cpSync(join(ROOT, "examples/team"), cwd, { recursive: true });
  const rules = join(cwd, "deploy/alerts.yml");
  writeFileSync(rules, readFileSync(rules, "utf8").replace("for: 5m", `for: ${holdFor}`));
  const commands = commandsIn(page);
  expect(commands).not.toEqual([]);
  for (const [command, shown] of commands) {
    const { stdout } = await firedrill(command.split(" "), { cwd, env: { GITHUB_ACTIONS: "" } });
    expect(stdout, command).toMatch(patternOf(shown));
  }
});
