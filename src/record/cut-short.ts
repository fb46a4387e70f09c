import { onFirstUse } from "../base/memo.js";
import type { Recording } from "../model/recording.js";
import { originOf, withOrigin } from "./origin.js";

/** What a run shows must not depend on which others were selected with it. */
export function cutShort(recording: Recording, duration: number): Recording {
  if (recording.duration === duration) return recording;
  const shorter = {} as Recording;
  for (const name of Object.keys(recording)) onFirstUse(shorter, name, () => recording[name as keyof Recording]);
  onFirstUse(shorter, "duration", () => duration);
  onFirstUse(shorter, "events", () => recording.events.filter(({ at }) => at <= duration));
  const origin = originOf(recording);
  return withOrigin(shorter, origin && { ...origin, key: `${origin.key} until ${duration}` });
}
