// An order desk on the TypeScript SDK, Express and prom-client. It knows nothing of mcp-firedrill.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import express from "express";
import { jwtVerify } from "jose";
import { Counter, collectDefaultMetrics, Histogram, register } from "prom-client";
import { z } from "zod";

const { PORT, ORDERS_URL, JWT_SECRET, MAINTENANCE_FILE } = process.env;

collectDefaultMetrics();
const httpDuration = new Histogram({
  name: "http_request_duration_seconds",
  help: "HTTP requests.",
  labelNames: ["method", "route", "status_code"],
});
const httpRequests = new Counter({ name: "http_requests_total", help: "HTTP requests.", labelNames: ["code"] });
const toolErrors = new Counter({ name: "tool_errors_total", help: "Calls that ended in an error of any kind." });
const toolCalls = new Counter({ name: "tool_calls_total", help: "Tool calls.", labelNames: ["tool", "status"] });
const toolDuration = new Histogram({ name: "tool_duration_seconds", help: "Time in tools.", labelNames: ["tool"] });
const ordersRequests = new Counter({
  name: "orders_api_requests_total",
  help: "Requests to the orders API.",
  labelNames: ["result"],
});

function instrumented(tool, handler) {
  return async (...args) => {
    const stop = toolDuration.startTimer({ tool });
    try {
      const result = await handler(...args);
      toolCalls.inc({ tool, status: "success" });
      if (result.isError) toolErrors.inc();
      return result;
    } catch (error) {
      toolCalls.inc({ tool, status: "error" });
      toolErrors.inc();
      throw error;
    } finally {
      stop();
    }
  };
}

async function fetchOrder(id) {
  try {
    const response = await fetch(`${ORDERS_URL}/orders/${encodeURIComponent(id)}`, {
      signal: AbortSignal.timeout(5000),
    });
    if (!response.ok) throw new Error(`the orders API answered ${response.status}`);
    const order = await response.json();
    ordersRequests.inc({ result: "ok" });
    return order;
  } catch (error) {
    ordersRequests.inc({ result: error.name === "TimeoutError" ? "timeout" : "error" });
    throw error;
  }
}

const text = (words) => ({ content: [{ type: "text", text: words }] });

function orderDesk() {
  const server = new McpServer({ name: "order-desk", version: "1.0.0" });
  const annotations = { readOnlyHint: true };
  server.registerTool(
    "get_order",
    { description: "Look up an order.", inputSchema: { id: z.string() }, annotations },
    instrumented("get_order", async ({ id }, { _meta, sendNotification }) => {
      if (_meta?.progressToken !== undefined) {
        const params = { progressToken: _meta.progressToken, progress: 0 };
        await sendNotification({ method: "notifications/progress", params });
      }
      const order = await fetchOrder(id);
      if (order.locked) return { ...text("The order is locked."), isError: true };
      return text(order.items.join(", "));
    }),
  );
  server.registerTool(
    "opening_hours",
    { description: "Say when the desk is open.", annotations },
    instrumented("opening_hours", () => text("9 to 5")),
  );
  return server;
}

const verifier = {
  async verifyAccessToken(token) {
    const { payload } = await jwtVerify(token, Buffer.from(JWT_SECRET)).catch((error) => {
      throw new InvalidTokenError(error.code);
    });
    return { token, clientId: payload.sub, scopes: payload.scope.split(" "), expiresAt: payload.exp };
  },
};

const app = express();
app.use((request, response, next) => {
  const stop = httpDuration.startTimer();
  response.on("finish", () => {
    stop({ method: request.method, route: request.route?.path ?? "unmatched", status_code: response.statusCode });
    httpRequests.inc({ code: response.statusCode });
  });
  next();
});

const inService = (_request, response, next) => (existsSync(MAINTENANCE_FILE) ? response.sendStatus(503) : next());
app.get("/healthz", (_request, response) => response.send("ok"));
app.get("/readyz", inService, (_request, response) => response.send("ok"));
app.get("/metrics", async (_request, response) => response.type(register.contentType).send(await register.metrics()));

const sessions = new Map();
const authenticated = requireBearerAuth({ verifier, requiredScopes: ["orders"] });
app.all("/mcp", inService, authenticated, express.json(), async (request, response) => {
  const id = request.get("mcp-session-id");
  let transport = sessions.get(id);
  if (!id && isInitializeRequest(request.body)) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (session) => sessions.set(session, transport),
      onsessionclosed: (session) => sessions.delete(session),
    });
    await orderDesk().connect(transport);
  }
  if (transport) return transport.handleRequest(request, response, request.body);
  response.status(id ? 404 : 400).json({ jsonrpc: "2.0", id: null, error: { code: -32000, message: "No session" } });
});

app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`Order desk running on port ${PORT}`);
});
