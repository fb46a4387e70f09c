import { createHash } from "node:crypto";
import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** Uniform in [0, 1). */
export type Random = () => number;

/** Each actor has a stream of its own, so that what one does never shifts another's luck. */
export type Streams = (actor: string) => Random;

export function seededStreams(seed: number): Streams {
  return (actor) => {
    const generator = xoroshiro128plus(createHash("sha256").update(`${seed}/${actor}`).digest().readInt32BE());
    generator.jump();
    return () => uniformFloat32(generator);
  };
}

/** Whole milliseconds around a mean: most a little below it, a few at more than twice it. */
export function latencyAround(mean: number, random: Random): number {
  const draw = random();
  return Math.round(mean * (0.7 + 1.8 * draw * draw * draw * draw * draw));
}

export function randomBytes(length: number, random: Random): Buffer {
  return Buffer.from(Array.from({ length }, () => random() * 256));
}
