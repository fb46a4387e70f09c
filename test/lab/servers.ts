// Starts one of the lab's servers on loopback, with its dependency and its gateway.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SignJWT } from "jose";
import { labTool } from "../support/needs.js";
import { ordersApi } from "./orders-api.js";
import { freePort, program, urlOf } from "./programs.js";
import { traefik } from "./traefik.js";

const SERVERS = {
  // This server counts its health checks, so they are left to the caller, who can count them too.
  express: { command: [process.execPath, join(import.meta.dirname, "express/server.js")] },
  fastmcp: {
    command: [labTool("python"), join(import.meta.dirname, "fastmcp/server.py")],
    healthCheck: { path: "/readyz", interval: "200ms", timeout: "30s" },
    scrapesGateway: true,
  },
};

export const SERVER_NAMES = Object.keys(SERVERS);

/** `ordersUrl` maps the dependency's URL to the one that the server is given, such as a proxy's. Call `stop` at the end. */
export async function startServer(name, { ordersUrl = (url) => url } = {}) {
  const { command, healthCheck, scrapesGateway } = SERVERS[name];
  const folder = mkdtempSync(join(tmpdir(), "firedrill-lab-"));
  const [port, secret, maintenance] = [await freePort(), randomUUID(), join(folder, "maintenance")];
  const orders = await ordersApi();
  const env = {
    PORT: String(port),
    ORDERS_URL: ordersUrl(orders.url),
    JWT_SECRET: secret,
    MAINTENANCE_FILE: maintenance,
    FASTMCP_HOME: folder,
    FASTMCP_CHECK_FOR_UPDATES: "off",
    // Drawing each traceback would take longer than the experiment.
    FASTMCP_LOG_ENABLED: "false",
  };
  const server = program(command, env, /running on/);
  const gateway = await traefik(folder, urlOf(port), healthCheck);
  const stop = async () => {
    await Promise.all([server.stop(), gateway.stop(), orders.stop()]);
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await orders.start();
    await server.start();
    await gateway.start();
    await gateway.sees("UP");
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    /** The MCP endpoint, through the gateway. */
    url: `${gateway.url}/mcp`,
    /** The server itself, which has /mcp, /healthz, /readyz and /metrics. */
    origin: urlOf(port),
    metricsUrls: { server: urlOf(port, "/metrics"), ...(scrapesGateway && { gateway: gateway.metricsUrl }) },
    token: ({ expires = "1h", scope = "orders" } = {}) =>
      new SignJWT({ scope, sub: "agent" })
        .setProtectedHeader({ alg: "HS256" })
        .setExpirationTime(expires)
        .sign(Buffer.from(secret)),
    /** While it is on, the server answers 503 at /mcp and /readyz. */
    maintenance: (isOn) => (isOn ? writeFileSync(maintenance, "") : rmSync(maintenance)),
    server,
    gateway,
    orders,
    stop,
  };
}
