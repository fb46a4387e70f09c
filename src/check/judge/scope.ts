export { type RuleInput as Input, type RuleScope as Scope, scopeRules } from "../rules/scope.js";
