import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { ROOT } from "../support/cli.js";
import { helm } from "../support/needs.js";

/** What the real Helm makes of monitoring/, for a release named `eu` in the namespace `obs`. */
export function render(...options) {
  const args = ["template", "eu", join(ROOT, "monitoring"), "--namespace=obs", ...options];
  const text = execFileSync(helm, args, { encoding: "utf8", stdio: "pipe" });
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const ofKind = (kind) => objects.filter((object) => object?.kind === kind);
  return { text, ofKind, configMap: (name) => ofKind("ConfigMap").find(({ metadata }) => metadata.name === name).data };
}
