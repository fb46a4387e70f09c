/** A closed set, so that it is safe in a metric label. */
export type CatalogFindingKind =
  | "required_missing"
  | "forbidden_present"
  | "unapproved_tool"
  | "breaking_change"
  | "protocol_not_allowed"
  | "wrong_server"
  | "capability_missing"
  | "not_listed"
  | "optional_missing"
  | "optional_broken"
  | "description_changed"
  | "schema_changed"
  | "added"
  | "removed"
  | "identity_unknown"
  | "version_changed"
  | "duplicate_name"
  | "illegal_name"
  | "invalid_tool"
  | "invalid_schema"
  | "dangling_ref"
  | "empty_catalog"
  | "secret"
  | "internal_url"
  | "unbounded"
  | "ttl_too_long";

/** One thing that the lint or the contract check has to say. */
export interface CatalogFinding {
  kind: CatalogFindingKind;
  /** It makes `contract_ok` false. */
  blocking: boolean;
  message: string;
  /** The tool, prompt or resource. */
  name?: string;
  workflow?: string;
  owner?: string;
}
