import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MCP_PATH, stranger } from "../../fakes/exchange.js";
import { createHttpServer } from "../../fakes/http-server.js";
import { StdioConnection } from "../../fakes/mcp/stdio.js";
import { InputError } from "../input/problem.js";
import { type LiveFake, startLiveFake } from "../live/live-fake.js";
import { splitLines } from "../protocol/framing.js";
import { loadConfig } from "../scenario/config-load.js";
import type { Plan } from "../scenario/plan.js";
import { planRuns } from "../scenario/runs.js";
import { servedScenario } from "../scenario/served.js";

/** How long calls in flight may take to finish once stdin has closed. */
const GRACE_MS = 2000;

export default async function serve(
  selector: string,
  options: { port?: string; stdio?: boolean; config?: string },
): Promise<void> {
  const config = loadConfig({ config: options.config });
  const [run] = planRuns([servedScenario(selector)], { ...config, traffic: { ...config.traffic, latency: 0 } }, 1);
  if (options.stdio) refuseHttpFaults(run!.plan);
  const port = Number(options.port ?? 0);
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new InputError({
      message: `--port cannot be "${options.port}"`,
      next: "Give a number up to 65535, or 0 for any free port.",
    });
  }
  const fake = startLiveFake(run!.setup);
  try {
    await (options.stdio ? onStdio(fake) : onPort(fake, port));
  } finally {
    fake.stop();
  }
}

function refuseHttpFaults({ disturbances }: Plan): void {
  const fault = disturbances.find(({ layer }) => layer === "client" || layer === "edge" || layer === "http");
  if (!fault) return;
  throw new InputError({
    ...fault.place,
    message: `the fault "${fault.name}" acts at the ${fault.layer} layer, which stdio doesn't have`,
    next: "Serve this scenario on a port.",
  });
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
  const connection = new StdioConnection(site.server, site.replicas[0]!, stranger("stdio"), {
    stdout: (chunk) => process.stdout.write(chunk),
    stderr: (chunk) => process.stderr.write(chunk),
    exit: () => process.stdout.write("", () => process.exit(1)),
  });
  const receive = splitLines({ line: (line) => connection.receive(line), fail: (detail) => console.error(detail) });
  await once(process.stdin.on("data", receive), "end");
  for (let waited = 0; connection.owed > 0 && waited < GRACE_MS; waited += 10) await sleep(10);
  connection.close();
}
