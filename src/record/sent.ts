// A recording on its way to another thread.

import { memo, remember } from "../base/memo.js";
import type { Recording } from "../model/recording.js";
import { decodeRecording, encodeRecording } from "./encoding.js";
import { originOf, withOrigin } from "./origin.js";

export interface Sent {
  bytes: Uint8Array;
  /** Of its origin. */
  key: string | undefined;
}

export const toSend = memo(
  (recording: Recording): Sent => ({ bytes: encodeRecording(recording), key: originOf(recording)?.key }),
  new WeakMap(),
);

const lately = new Map<string | Sent, Recording>();

/** A recording that comes again soon is the same object. */
export function received(sent: Sent): Recording {
  const { bytes, key } = sent;
  const decode = (): Recording => withOrigin(decodeRecording(bytes), key ? { key } : undefined);
  return remember(lately, key ?? sent, decode, 64);
}
