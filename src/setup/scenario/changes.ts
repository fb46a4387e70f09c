import type { FakeServer } from "../../../fakes/release.js";
import { toolsByRole } from "../../../fakes/roles.js";
import { replicaNames } from "../../../fakes/site.js";
import type { Located } from "../../base/document.js";
import { InputError } from "../../base/problem.js";
import type { Config } from "../config/config.js";
import { deployed } from "./deployment.js";
import type { Scenario } from "./library.js";
import { mustExist } from "./names.js";
import type { ScenarioChange, Setup } from "./setup.js";
import { rateFor } from "./traffic.js";

/** A scenario's changes, with each deployment worked out into the release that it serves. */
export function resolveChanges(scenario: Scenario, server: FakeServer, config: Config): Setup["changes"] {
  const everyReplica = replicaNames(server);
  const history = [server.release];

  return scenario.value.changes.map((entry, index, entries) => {
    const placeOf: Located["placeOf"] = (path) => scenario.placeOf(["changes", index, ...path]);
    if (entry.at < (entries[index - 1]?.at ?? 0)) {
      throw new InputError({
        ...placeOf(["at"]),
        message: "this change is earlier than the one above it",
        next: "List changes in time order.",
      });
    }

    function change(): ScenarioChange {
      const { deploy, rollback, traffic } = entry;
      const rollout = deploy ?? rollback;
      if (rollout) {
        const kind = deploy ? "deploy" : "rollback";
        if (deploy)
          history.push(
            deployed(
              history.at(-1)!,
              { value: deploy, placeOf: (path) => placeOf([kind, ...path]) },
              toolsByRole(server),
            ),
          );
        else history.pop();
        const release = history.at(-1);
        if (!release)
          throw new InputError({
            ...placeOf([kind]),
            message: "there is no deployment to roll back",
            next: "Deploy first.",
          });
        const replicas = rollout.replicas?.map((name) =>
          mustExist("replica", name, everyReplica, placeOf([kind, "replicas"])),
        );
        return {
          kind: "deploy",
          release,
          replicas: replicas ?? everyReplica,
          signal: rollout.signal,
          approved: rollout.approved,
        };
      }
      if (entry.rotate_keys) return { kind: "rotate_keys", replicas: [] };
      if (traffic !== undefined) return { kind: "traffic", rate: rateFor(traffic, config) };
      const kind = (["stop", "start", "restart", "remove"] as const).find((verb) => entry[verb] !== undefined);
      if (!kind) return { kind: "approve" };
      const watchers = kind === "stop" || kind === "start" ? ["monitor", "scrapes"] : [];
      const targets = ["server", ...everyReplica, ...watchers];
      const target = mustExist(`thing to ${kind}`, entry[kind]!, targets, placeOf([kind]));
      if (target === "monitor" || target === "scrapes") return { kind: target, up: kind === "start" };
      return { kind, replicas: target === "server" ? everyReplica : [target] };
    }
    return { ...change(), at: entry.at };
  });
}
