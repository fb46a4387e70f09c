/** One scenario for each verdict, and for each of the commonest faults. */
export const CORE = [
  "healthy",
  "two-page-baseline",
  "removal-then-refresh",
  "notification-without-refresh",
  "unfinished-pagination",
  "same-name-changed-schema",
  "no-list-changed",
  "stale-catalog-after-rename",
  "expired-credentials",
  "dependency-timeout",
  "schema-violating-output",
  "required-tool-removed",
  "forbidden-tool-added",
];
