import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { FaultErrors } from "../../fakes/custom/errors.js";
import { MCP_PATH, outsideCaller } from "../../fakes/exchange.js";
import { createHttpServer } from "../../fakes/http-server.js";
import { StdioConnection } from "../../fakes/mcp/stdio.js";
import { formatDuration } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { formatProblem, InputError } from "../base/problem.js";
import { splitLines } from "../mcp/protocol/framing.js";
import type { Chunk } from "../mcp/protocol/wire.js";
import { type LiveFake, startLiveFake } from "../real/live-fake.js";
import { loadConfig } from "../setup/config/load.js";
import { refuseUnplayable } from "../setup/scenario/access.js";
import { planRuns } from "../setup/scenario/runs.js";
import { servedScenario } from "../setup/scenario/served.js";
import { EXIT, printProblems } from "./output.js";

/** How long calls in flight may take to finish once stdin has closed. */
const GRACE_MS = 2000;

export default async function serve(
  selector: string,
  options: { port?: string; stdio?: boolean; config?: string; server?: string },
): Promise<void> {
  const config = loadConfig({ config: options.config, server: options.server });
  const scenario = servedScenario(selector);
  const [run] = planRuns([scenario], { ...config, traffic: { ...config.traffic, latency: 0 } }, 1);
  const { setup } = run!;
  refuseUnplayable(
    scenario,
    setup.faults,
    { ...setup.world, transport: options.stdio ? "stdio" : "http" },
    "Add --stdio.",
  );
  const port = Number(options.port ?? 0);
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new InputError({
      message: `--port cannot be "${options.port}"`,
      next: "Give a number up to 65535, or 0 for any free port.",
    });
  }
  // Served without its fault, a client would seem to cope with it.
  const errors = new FaultErrors((error) => {
    printProblems((error as InputError).problems, false);
    process.exit(EXIT.badInput);
  });
  const fake = startLiveFake({ ...setup, faults: setup.faults.map((fault) => errors.watch(fault)) });
  try {
    await (options.stdio ? onStdio(fake) : onPort(fake, port));
  } finally {
    fake.stop();
  }
  for (const [index, touched] of fake.touched().entries()) {
    const { name, at } = setup.faults[index]!;
    const next = at > 0 ? `It starts after ${formatDuration(at)}. To have it on at once, write \`at: 0s\`.` : undefined;
    const problem = { ...scenario.placeOf(["faults", index]), message: `the fault "${name}" touched nothing`, next };
    if (touched === 0) console.error(printable(formatProblem(problem)));
  }
}

async function onPort({ send }: LiveFake, port: number): Promise<void> {
  const server = createHttpServer(send).listen(port, "127.0.0.1");
  await once(server, "listening").catch((error: Error) => {
    throw new InputError({
      message: `cannot listen on port ${port}: ${error.message}`,
      next: "Choose another with --port.",
    });
  });
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}${MCP_PATH}`);
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  server.close().closeAllConnections();
}

async function onStdio({ site }: LiveFake): Promise<void> {
  // As in a program with blocking writes, nothing is written, and nothing ends, until all before it has been taken.
  let written = Promise.resolve<unknown>(undefined);
  const writeTo = (stream: NodeJS.WriteStream) => (chunk: Chunk) => {
    written = written.then(() => new Promise((resolve) => stream.write(chunk, resolve)));
  };
  const connection = new StdioConnection(site.server, site.replicas[0]!, outsideCaller("stdio"), {
    stdout: writeTo(process.stdout),
    stderr: writeTo(process.stderr),
    exit: (description) =>
      void written.then(() => process.exit(Number(/^exit code (\d+)$/.exec(description)?.[1] ?? 1))),
  });
  // A fault at 0s is on a timer, and must be on before the first request.
  await sleep(1);
  const receive = splitLines({ line: (line) => connection.receive(line), fail: (detail) => console.error(detail) });
  await once(process.stdin.on("data", receive), "end");
  for (let waited = 0; connection.owed > 0 && waited < GRACE_MS; waited += 10) await sleep(10);
  connection.close();
}
