/** Past these, input is refused at once. docs/limits.md states each one. */
export const LIMITS = {
  fileBytes: 64 * 2 ** 20,
  yamlAliases: 10_000,
  yamlValues: 5_000_000,
  templateRounds: 1_000_000,
  evaluations: 2_000_000,
  nesting: 200,
  schemaSteps: 1_000_000,
  schemaMs: 2000,
  pages: 1000,
  messageBytes: 16 * 2 ** 20,
  series: 100_000,
  scenarioMs: 7 * 86_400_000,
  expressionLength: 200_000,
  expressionOperators: 1000,
  subquerySteps: 5_000_000,
  subquerySamples: 50_000_000,
} as const;
