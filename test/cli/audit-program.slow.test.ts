import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { firedrill, folderWith, MAIN } from "../support/cli.js";

const AGENT = [process.execPath, join(import.meta.dirname, "audit-agent.js")];
const audit = (options, command) => firedrill(["audit", ...options, "--", ...command]);
const outline = ({ scenarios }, era) =>
  scenarios.filter(({ protocol }) => protocol === era).map(({ status, verdict }) => `${status} ${verdict}`);
const ERAS = ["2025-11-25", "2026-07-28"];

// In the order: two pages, removal, addition, unfinished pagination, silent change, no listChanged.
describe("an agent", () => {
  test("that follows signals does as well as a sound client, except on the era where it keeps old definitions", async () => {
    const { code, json } = await audit(["--json"], [...AGENT, "merges"]);
    const sound = [...Array(4).fill("pass converged"), "pass stale", "pass unverifiable"];
    expect(ERAS.map((era) => outline(json, era))).toEqual([sound.with(4, "fail stale"), sound]);
    expect([code, json.status, json.unspoken]).toEqual([1, "fail", []]);
  });

  test("that lists once fails, is held to its --max-age, and has the tool named", async () => {
    const { code, stdout } = await audit(["--max-age", "1s"], [...AGENT, "once"]);
    const failures = {
      "removal-then-refresh": "stale",
      "same-name-changed-schema": "stale",
      "no-list-changed": "unverifiable",
    };
    for (const era of ERAS)
      for (const [name, verdict] of Object.entries(failures))
        expect(stdout).toMatch(new RegExp(`^FAIL +${name} +${era} +${verdict}$`, "m"));
    expect(stdout).toContain("the server doesn't have list_tickets");
    expect(stdout).toContain("read_ticket, in inputSchema.properties.projectId and inputSchema.required");
    expect(code).toBe(1);
  });

  test("that polls and filters passes on the one era that it speaks, and the other is said", async () => {
    const { code, json } = await audit(
      ["--json", "--max-age", "6s", "--withholds", "add_note"],
      [...AGENT, "polls", "add_note"],
    );
    expect(outline(json, ERAS[0])).toEqual(Array(6).fill("pass converged"));
    expect([code, json.scenarios.length, json.unspoken]).toEqual([0, 6, [ERAS[1]]]);
  });

  test("earns nothing by a --max-age that is too long to test", async () => {
    const { code, json } = await audit(["--json", "--max-age", "1h"], [...AGENT, "once"]);
    expect(json.scenarios[2]).toMatchObject({
      status: "unknown",
      verdict: "stale",
      next: expect.stringContaining("10s"),
    });
    expect(code).toBe(3);
  });
});

describe.concurrent("a broken program", () => {
  const NONE = `echo '{"tools": []}'`;
  const isRunning = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

  /** A script that notes its own pid, and that of a child which ignores SIGTERM. */
  function watched(script, onTestFinished) {
    const file = join(folderWith({ pids: "" }, onTestFinished), "pids");
    const command = [
      "sh",
      "-c",
      `trap '' TERM; sleep 300 & echo $$ $! >>"$0"; echo my last words >&2; ${script}`,
      file,
    ];
    const pids = () => readFileSync(file, "utf8").split(/\s+/).filter(Boolean);
    const allEnded = () =>
      vi.waitFor(() => expect([pids().length > 0, pids().filter(isRunning)]).toEqual([true, []]), 10_000);
    return { command, pids, allEnded };
  }

  test.for([
    ["dies", "exit 7", "sh ended with exit code 7"],
    ["ends after one answer", `read _; ${NONE}`, "sh ended with exit code 0"],
    ["hangs", "wait", "sh gave no answer within 20s"],
    ["hangs after one answer", `read _; ${NONE}; wait`, "sh gave no answer within 5s"],
    ["prints a banner", "echo Welcome; wait", "sh printed something other than its tools: Welcome"],
    ["prints only names", `read _; echo '{"tools": ["a"]}'; wait`, "sh printed a tool that is malformed"],
    ["floods with answers", `yes '{"tools": []}'`, "sh printed its tools when it had not been asked"],
    ["floods with one line", "cat /dev/zero", "sh printed what can't be read"],
  ])(
    "that %s gets an error with its stderr, and leaves nothing behind",
    async ([, script, words], { onTestFinished }) => {
      const { command, allEnded } = watched(script, onTestFinished);
      const { code, stderr, json } = await audit(["--json"], command);
      expect(stderr).toContain(words);
      expect(stderr).toContain("my last words");
      expect([code, Object.keys(json)]).toEqual([2, ["errors"]]);
      await allEnded();
    },
  );

  test.for(["SIGINT", "SIGTERM", "SIGHUP"])("is ended on %s", async (signal, { onTestFinished }) => {
    const { command, pids, allEnded } = watched("wait", onTestFinished);
    const child = spawn(process.execPath, [MAIN, "audit", "--", ...command], { stdio: "ignore" });
    await vi.waitFor(() => expect(pids()).not.toEqual([]), 60_000);
    child.kill(signal);
    expect((await once(child, "exit"))[0]).toBeGreaterThan(128);
    await allEnded();
  });

  test("that never connects is unknown", async () => {
    const { code, json } = await audit(["--json"], ["sh", "-c", `while read _; do ${NONE}; done`]);
    expect(new Set(json.scenarios.map(({ status }) => status))).toEqual(new Set(["unknown"]));
    expect(code).toBe(3);
  });

  test.for([
    [["--", "no-such-agent"], "no-such-agent could not start (ENOENT)"],
    [["python", "agent.py"], "or a program after --"],
    [["evidence.json", "--", "true"], "or a program after --"],
    [["evidence.json", "--max-age", "5s"], "--max-age is for a program"],
    [["evidence.json", "--withholds", "a"], "--withholds is for a program"],
    [["--max-age", "5", "--", "true"], '--max-age cannot be "5"'],
  ])("audit %j is refused", async ([args, words]) => {
    const { code, stderr } = await firedrill(["audit", ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  });
});
