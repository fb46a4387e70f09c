import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, folderWith, MAIN } from "../../support/cli.js";
import { checkOf, fixture, isRunning } from "./support.js";

const ODD = fixture("odd-stdio.js");
const call = { tool: "echo", expect: "héllo" };

test.each([
  ["crlf", { starts: 1, exits: 0 }],
  ["answers-notifications", { starts: 1, exits: 0 }],
  ["quits-on-discover", { starts: 2, exits: 0 }],
  ["loud-stderr", { starts: 1, exits: 0, stderrBytes: expect.toSatisfy((bytes) => bytes >= 65536) }],
])("%s is green", async (oddity, stdio) => {
  expect(await checkOf([ODD, oddity], { call })).toMatchObject({ synthetic_ok: true, outcome: "ok", stdio });
});

test.each([
  ["banner", "bad_framing", "stdout_polluted"],
  ["json-log", "bad_framing", "stdout_polluted"],
  ["latin1", "bad_framing", "malformed"],
  ["flood-bytes", "bad_framing", "oversized"],
  ["numeric-ids", "protocol_error", "id_mismatch"],
  ["foreign-ids", "protocol_error", "id_mismatch"],
  ["crash", "transport_error", "process_exited"],
  ["exits-after-call", "transport_error", "process_exited"],
  ["exits-soon-after-tools/call", "transport_error", "process_exited"],
])("%s gives %s", async (oddity, outcome, finding) => {
  const check = await checkOf([ODD, oddity], { call });
  expect(check).toMatchObject({ synthetic_ok: false, outcome, findings: [finding] });
  expect(check.stdio.exits).toBe(finding === "process_exited" ? 1 : 0);
});

test("an exit soon after the listing is seen with no call", async () => {
  const check = await checkOf([ODD, "exits-soon-after-tools/list"]);
  expect(check).toMatchObject({ contract_ok: false, outcome: "transport_error", findings: ["process_exited"] });
});

test("a flood of requests gets a timeout", async () => {
  expect(await checkOf([ODD, "flood-pings"], { timeout: 600 })).toMatchObject({ ready: false, outcome: "timeout" });
});

test("a command that does not exist is not live", async () => {
  const { code, json } = await firedrill(["probe", "--json", "--", join(folderWith(), "absent")]);
  expect(code).toBe(1);
  expect(json).toMatchObject({ live: false, outcome: "transport_error", detail: expect.stringContaining("ENOENT") });
});

test.each(["its deadline", "SIGTERM"])("after %s, neither a stubborn server nor its child is left", async (end) => {
  const pidFile = join(folderWith({ pids: "" }), "pids");
  const pids = () => readFileSync(pidFile, "utf8").split("\n").filter(Boolean).map(Number);
  const timeout = end === "SIGTERM" ? "1m" : "3s";
  const probe = spawn(process.execPath, [
    MAIN,
    "probe",
    "--timeout",
    timeout,
    "--",
    process.execPath,
    ODD,
    "stubborn",
    pidFile,
  ]);
  const exited = once(probe, "exit");
  await expect.poll(pids, { timeout: 60_000 }).toHaveLength(2);
  if (end === "SIGTERM") probe.kill();
  expect((await exited)[0]).toBe(end === "SIGTERM" ? 143 : 1);
  await expect.poll(() => pids().filter(isRunning), { timeout: 10_000 }).toEqual([]);
});
