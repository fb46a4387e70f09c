# The monitor. Build it in a checkout after `npm ci`, or in the installed package: docs/guides/deploying.md has the steps.
ARG BASE_IMAGE=node:24-slim

FROM ${BASE_IMAGE} AS dependencies
WORKDIR /app
# A checkout has a lock file, and the installed package has none.
COPY package*.json ./
RUN npm pkg delete devDependencies scripts \
  && npm install --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund

FROM ${BASE_IMAGE}
WORKDIR /app
COPY --from=dependencies /app ./
COPY dist dist
# A number, so that Kubernetes can tell that it isn't root. In the Node images it is the user `node`.
USER 1000:1000
EXPOSE 9464
# With no shell before it, the monitor gets SIGTERM and SIGHUP itself.
ENTRYPOINT ["node", "/app/dist/src/cli/main.js", "monitor", "--listen", "0.0.0.0:9464"]
CMD ["--config", "/etc/mcp-monitor/monitor.yaml"]
