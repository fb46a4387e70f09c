// Where the model is known to differ from a real server, to the request. docs/lab.md says what each means for a verdict.

const atTraefik = (code, counts, kind = 'method="POST",protocol="sse"') => [
  `traefik_entrypoint_requests_total{code="${code}",entrypoint="web",${kind}}: ${counts}`,
  `traefik_service_request_duration_seconds_count{code="${code}",${kind},service="desk@file"}: ${counts}`,
  `traefik_service_requests_total{code="${code}",${kind},service="desk@file"}: ${counts}`,
];

export const KNOWN = {
  express: {
    // With no label for the path, the model can't tell which health checks are of readiness.
    "the server is not ready": [
      'http_requests_total{code="200"}: real 4, model 6',
      'http_requests_total{code="503"}: real 14, model 12',
    ],
    // The model's agents keep their sessions. Of a sample's sessions it goes on only with the streams, in a histogram.
    "another session opens, holds a long stream, and ends": [
      'http_request_duration_seconds_count{method="DELETE",route="/mcp",status_code="200"}: real 1, model 0',
      'http_requests_total{code="200"}: real 20, model 18',
    ],
  },
  fastmcp: {
    "another session opens, holds a long stream, and ends": [
      ...atTraefik(200, "real 1, model 0", 'method="DELETE",protocol="http"'),
      ...atTraefik(200, "real 1, model 0", 'method="GET",protocol="sse"').filter((line) => line.includes("_total")),
    ],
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
