// A team's files with some edits made, in memory.

import { resolve, sep } from "node:path";
import { memo } from "../../base/memo.js";
import { shippedPath } from "../../base/package-root.js";
import { InputError, type Place } from "../../base/problem.js";
import { type Texts, withTexts } from "../../base/read.js";
import { PromqlError } from "../../prometheus/promql/error.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { loadChain } from "../run/chain.js";
import { loadMonitoring, type Monitoring } from "../run/monitoring.js";
import type { Edit } from "./edit.js";
import { CannotEdit, YamlText } from "./yaml-text.js";

export class Draft {
  readonly monitoring: Monitoring;
  readonly #parsed = memo((file: string) => new YamlText(this.texts.get(file)!));

  /** `texts` gains every file that is read, so each is read once. */
  constructor(
    config: Config,
    private readonly plans: Plan[],
    readonly texts: Texts = new Map(),
  ) {
    this.monitoring = loadMonitoring(
      config,
      plans,
      withTexts(texts, () => loadChain(config)),
    );
  }

  /** Undefined if it can't be made, or if the files would no longer load. */
  with(edit: Edit): Draft | undefined {
    return unlessRefused(() => {
      const { file } = edit.place();
      if (!this.texts.has(file) || isOurs(file)) return undefined;
      const parsed = this.#parsed(file);
      return new Draft(
        this.monitoring.config,
        this.plans,
        new Map(this.texts).set(file, parsed.with(edit.splices(parsed))),
      );
    });
  }

  /** Good enough to tell whether an edit is worth making. */
  preview(edit: Edit): Monitoring | undefined {
    const { monitoring, plans } = this;
    if (!edit.preview) return this.with(edit)?.monitoring;
    return unlessRefused(() => loadMonitoring(monitoring.config, plans, { ...monitoring, ruleSet: edit.preview!() }));
  }

  /** What some tool makes this part of a file from, if one does. An edit to its output would not last. */
  sourceOf({ file, line }: Place): { template?: string } | undefined {
    const above = this.texts
      .get(file)!
      .split(/\r\n?|\n/, line)
      .join("\n");
    const template = [...above.matchAll(/^# Source: (\S+\/templates\/\S+)/gm)].at(-1)?.[1];
    const isGenerated = /^\s*#.*(do not edit|code generated|auto-?generated)/im.test(above);
    return template || isGenerated || file === "<stdin>" || /^\/(dev|proc)\//.test(file) ? { template } : undefined;
  }
}

const isOurs = (file: string): boolean => resolve(file).startsWith(shippedPath("monitoring") + sep);

function unlessRefused<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof InputError || error instanceof PromqlError || error instanceof CannotEdit) return undefined;
    throw error;
  }
}
