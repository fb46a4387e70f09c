// A recording on its way to another thread.

import { memo, remember } from "../base/memo.js";
import type { Recording } from "../model/recording.js";
import { decodeRecording, encodeRecording } from "./encoding.js";
import { originOf, withOrigin } from "./origin.js";

export interface Sent {
  bytes: Uint8Array;
  origin: string | undefined;
}

export const toSend = memo(
  (recording: Recording): Sent => ({ bytes: encodeRecording(recording), origin: originOf(recording) }),
  new WeakMap(),
);

const lately = new Map<string | Sent, Recording>();

/** A recording that comes again soon is the same object. */
export function received(sent: Sent): Recording {
  const { bytes, origin } = sent;
  const decode = (): Recording => withOrigin(decodeRecording(bytes), origin);
  return remember(lately, origin ?? sent, decode, 64);
}
