"""An order desk on FastMCP and prometheus_client. It knows nothing of mcp-firedrill."""

import os

import httpx
import uvicorn
from fastmcp import Context, FastMCP
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.middleware import Middleware
from fastmcp.tools.tool import ToolResult
from mcp.types import CallToolResult
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Histogram, generate_latest
from starlette.responses import PlainTextResponse, Response

TOOL_CALLS = Counter("tool_calls_total", "Tool calls.", ["tool", "status"])
TOOL_DURATION = Histogram("tool_duration_seconds", "Time in tools.", ["tool"])
ORDERS_REQUESTS = Counter("orders_api_requests_total", "Requests to the orders API.", ["result"])


class ToolMetrics(Middleware):
    async def on_call_tool(self, context, call_next):
        tool, status = context.message.name, "error"
        try:
            with TOOL_DURATION.labels(tool).time():
                result = await call_next(context)
            status = "success"
            return result
        finally:
            TOOL_CALLS.labels(tool, status).inc()


class ErrorResult(ToolResult):
    def to_mcp_result(self):
        return CallToolResult(content=self.content, isError=True)


auth = JWTVerifier(public_key=os.environ["JWT_SECRET"], algorithm="HS256", required_scopes=["orders"])
mcp = FastMCP("order-desk", version="1.0.0", auth=auth, middleware=[ToolMetrics()])
orders = httpx.AsyncClient(base_url=os.environ["ORDERS_URL"], timeout=5)


async def fetch_order(id: str) -> dict:
    try:
        response = await orders.get(f"/orders/{id}")
        response.raise_for_status()
    except httpx.HTTPError as error:
        ORDERS_REQUESTS.labels("timeout" if isinstance(error, httpx.TimeoutException) else "error").inc()
        raise
    ORDERS_REQUESTS.labels("ok").inc()
    return response.json()


@mcp.tool(annotations={"readOnlyHint": True})
async def get_order(id: str, ctx: Context) -> ToolResult:
    """Look up an order."""
    await ctx.report_progress(0)
    order = await fetch_order(id)
    if order.get("locked"):
        return ErrorResult("The order is locked.")
    return ToolResult(", ".join(order["items"]))


@mcp.tool(annotations={"readOnlyHint": True})
async def opening_hours() -> str:
    """Say when the desk is open."""
    return "9 to 5"


@mcp.custom_route("/healthz", methods=["GET"])
@mcp.custom_route("/readyz", methods=["GET"])
async def health(request):
    return PlainTextResponse("ok")


@mcp.custom_route("/metrics", methods=["GET"])
async def metrics(request):
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def in_service(app):
    async def guarded(scope, receive, send):
        closed = scope.get("path") in ("/mcp", "/readyz") and os.path.exists(os.environ["MAINTENANCE_FILE"])
        await (PlainTextResponse("maintenance", 503) if closed else app)(scope, receive, send)

    return guarded


if __name__ == "__main__":
    uvicorn.run(in_service(mcp.http_app()), host="127.0.0.1", port=int(os.environ["PORT"]), access_log=False)
