import { expect, test } from "vitest";
import { jobScraping } from "../../../src/check/calibrate/job.js";

test.each([
  ["the same address", "http://shop:9090/metrics", { a: "shop:9090", b: "other:9090" }, "a"],
  ["this machine by another name", "http://127.0.0.1:9090/", { a: "host.docker.internal:9090" }, "a"],
  ["a container with the port and the name", "http://localhost:9090/", { a: "shop:9090", b: "db:9090" }, "a"],
  ["only the port", "http://localhost:8080/", { cadvisor: "cadvisor:8080" }, undefined],
  ["only the name", "http://localhost:9090/", { shop: "shop:8080" }, undefined],
  ["another host", "http://staging:9090/", { shop: "shop:9090" }, undefined],
  ["two jobs", "http://shop:9090/", { a: "shop:9090", b: "shop:9090" }, undefined],
])("the job that scrapes a page: %s", (_, page, targets, expected) => {
  const jobs = Object.entries(targets).map(([name, address]) => ({ name, targets: [{ address, job: name }] }));
  expect(jobScraping([page], jobs, ["shop"])?.name).toBe(expected);
});
