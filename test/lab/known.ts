// Where the model is known to differ from a real server, to the request. docs/lab.md says what each means for a verdict.

export const KNOWN = {
  express: {
    // With no label for the path, the model can't tell which health checks are of readiness.
    "the server is not ready": [
      'http_requests_total{code="200"}: real 4, model 6',
      'http_requests_total{code="503"}: real 14, model 12',
    ],
    // With no label for the verb, the stream and the DELETE look like health checks, whose rate is stated.
    "another session opens, holds a long stream, and ends": ['http_requests_total{code="200"}: real 21, model 19'],
  },
  fastmcp: {
    // In a counter with no path, a GET looks like a health check, and a gateway gets none.
    "another session opens, holds a long stream, and ends": [
      'traefik_entrypoint_requests_total{code="200",entrypoint="web",method="GET",protocol="sse"}: real 1, model 0',
      'traefik_service_requests_total{code="200",method="GET",protocol="sse",service="desk@file"}: real 1, model 0',
    ],
  },
};
