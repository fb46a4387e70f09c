// All that we ask of testcontainers. `.ci/installed` runs this beside the lowest and the newest release that we accept.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { containerService } from "../real/live/sandbox.js";
import { folderWith, ROOT } from "../support/cli.js";
import { has } from "../support/needs.js";

const INSTALLED = process.env.FIREDRILL_INSTALLED;
const PACKAGE = INSTALLED ? join(INSTALLED, "node_modules/mcp-firedrill") : ROOT;

const SCRIPT = `
const { containers } = await import(process.argv[1]);
const launch = { program: "alertmanager", folder: ".", args: ["--config.file=routes.yml", "--storage.path=data", "--cluster.listen-address="] };
const running = await (await containers()).start(launch, 3);
const status = await (await fetch(running.url + "/api/v2/status")).text();
await running.stop();
console.log(status);`;

test.skipIf(!has.containers)("a container starts with our files, answers, and stops", async (context) => {
  const { env } = await containerService(context);
  const cwd = folderWith({ "routes.yml": "{ route: { receiver: only-ours }, receivers: [{ name: only-ours }] }" });
  const args = ["--input-type=module", "--eval", SCRIPT, join(PACKAGE, "dist/src/real/stack/containers.js")];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env });
  expect(stdout).toContain("only-ours");
});
