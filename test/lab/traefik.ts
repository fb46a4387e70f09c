// Traefik before one server.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LOOPBACK } from "../../src/real/stack/loopback.js";
import { labTool } from "../support/needs.js";
import { freePort, program, until, urlOf } from "./programs.js";

/** `healthCheck` is Traefik's own setting, or undefined. */
export async function traefik(folder, serverUrl, healthCheck) {
  const [port, adminPort] = [await freePort(), await freePort()];
  const routes = join(folder, "routes.yaml");
  const flags = [
    "global.checkNewVersion=false",
    "global.sendAnonymousUsage=false",
    `entryPoints.web.address=${LOOPBACK}:${port}`,
    `entryPoints.traefik.address=${LOOPBACK}:${adminPort}`,
    "api.insecure=true",
    "ping=true",
    "metrics.prometheus=true",
    `providers.file.filename=${routes}`,
    "providers.providersThrottleDuration=10ms",
    "log.level=INFO",
  ];
  const running = program([labTool("traefik"), ...flags.map((flag) => `--${flag}`)], {}, /Starting provider \*file/);
  // The API itself is not there at first.
  const read = (path) =>
    fetch(urlOf(adminPort, `/api/http/${path}`))
      .then((response) => response.json())
      .catch(() => ({}));
  let version = 0;

  // On a busy machine Go's proxy cuts about one streamed answer in a thousand, when it starts before the request's body
  // has been read to its end. This reads the body first, and lets every request through.
  const readBody = { forwardAuth: { address: urlOf(adminPort, "/ping"), forwardBody: true } };

  function write(middleware) {
    const router = { rule: "PathPrefix(`/`)", entryPoints: ["web"], service: "desk", priority: ++version };
    const middlewares = { ...(middleware && { [`guard${version}`]: middleware }), readBody };
    const http = {
      routers: { desk: { ...router, middlewares: Object.keys(middlewares) } },
      middlewares,
      services: { desk: { loadBalancer: { servers: [{ url: serverUrl }], healthCheck } } },
    };
    writeFileSync(`${routes}.new`, JSON.stringify({ http }));
    renameSync(`${routes}.new`, routes);
  }
  const loaded = () => until("Traefik's routes", async () => (await read("routers/desk@file")).priority === version);

  return {
    url: urlOf(port),
    metricsUrl: urlOf(adminPort, "/metrics"),
    async start() {
      write();
      await running.start();
      await loaded();
    },
    stop: running.stop,
    /** Puts a middleware before the server, or with none takes it away. */
    async guard(middleware = undefined) {
      write(middleware);
      await loaded();
    },
    /** Waits until the health check, if there is one, says UP or DOWN. */
    async sees(state) {
      const agrees = async () => (await read("services/desk@file")).serverStatus?.[serverUrl] === state;
      if (healthCheck) await until(`Traefik to see the server ${state}`, agrees);
    },
  };
}
