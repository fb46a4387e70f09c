// What is unsure about the other servers leaves unsure the rules that read their series with ours.

import type { Caveat, CaveatReason } from "../judge/caveat.js";
import { familiesInCommon, rulesMixing } from "../rules/other-servers.js";
import type { Monitoring } from "./monitoring.js";
import { quietCaveats } from "./rule-caveats.js";

export function otherServerCaveats({ config, scope, ruleSet }: Monitoring): Caveat[] {
  return config.others.flatMap((other) => {
    const common = familiesInCommon(config, other).filter(({ name }) => !config.stack.vouched.includes(name));
    const guess = other.guesses.find(({ about }) => about !== "platform" && about !== "left_out");
    const mixing = rulesMixing(other, scope, ruleSet);
    return scope.alerts.flatMap((rule) => {
      const shared = scope.inputs[rule.index]!.flatMap(({ families }) => families).find((one) => common.includes(one));
      const problem = shared && {
        ...config.placeOf(["metrics", shared.name]),
        message: `${shared.name} also counts the traffic of ${other.serverName}, which the test leaves out`,
        next: `Under \`labels\`, give it the value that sets this server's series apart. If that traffic is too small to matter, add "vouch: [${shared.name}]" under \`prometheus\`.`,
      };
      const reason: CaveatReason | undefined = problem
        ? { kind: "stack", problem: { link: "evidence", isCertain: false, problem } }
        : guess && mixing.includes(rule)
          ? { kind: "guess", guess }
          : undefined;
      return reason ? [{ about: "alert", rules: [rule.index], reason }, ...quietCaveats(rule, reason, config)] : [];
    });
  });
}
