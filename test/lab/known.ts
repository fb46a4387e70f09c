// Where the model is known to differ from a real server, to the request. docs/lab.md says what each means for a verdict.

const entrypoint = (code) =>
  `traefik_entrypoint_requests_total{code="${code}",entrypoint="web",method="POST",protocol="sse"}`;
const service = (code) => `{code="${code}",method="POST",protocol="sse",service="desk@file"}`;

const atTraefik = (code, counts) => [
  `${entrypoint(code)}: ${counts}`,
  `traefik_service_request_duration_seconds_count${service(code)}: ${counts}`,
  `traefik_service_requests_total${service(code)}: ${counts}`,
];

export const KNOWN = {
  express: {
    // With no label for the path, the model can't tell which health checks are of readiness.
    "the server is not ready": [
      'http_requests_total{code="200"}: real 4, model 6',
      'http_requests_total{code="503"}: real 14, model 12',
    ],
  },
  fastmcp: {
    // Its JWTVerifier answers 401 where the specification has 403.
    "a token without the scope": [...atTraefik(401, "real 12, model 0"), ...atTraefik(403, "real 0, model 12")],
    // It stops the tool and its request to the dependency, and ends the stream with an error. The fake does neither.
    "the caller cancels, and hangs up": [
      'orders_api_requests_total{result="ok"}: real 0, model 9',
      ...atTraefik(200, "real 12, model 3"),
    ],
    // It learns of a cancellation but not of a closed connection, and `hang_ups` speaks for both.
    "the caller hangs up without a word": [
      'tool_calls_total{status="error",tool="get_order"}: real 0, model 9',
      'tool_calls_total{status="success",tool="get_order"}: real 9, model 0',
    ],
  },
};
