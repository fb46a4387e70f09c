// Remote read with streamed chunks: the cheapest way to raw samples, and the only one that keeps Prometheus's markers.

import crc32c from "crc-32/crc32c.js";
import Pbf from "pbf";
import { compress } from "snappyjs";
import type { Period } from "../../base/period.js";
import type { Matcher } from "../promql/matchers.js";
import type { Series } from "../promql/series.js";
import { fetchBulk } from "./bulk.js";
import { type Api, ApiError } from "./request.js";
import type { SampleBuffer } from "./sample-buffer.js";
import { decodeXorChunk } from "./xor-chunk.js";

const PATH = "/api/v1/read";
const OPERATORS = ["=", "!=", "=~", "!~"];
const STREAMED_XOR_CHUNKS = 1;
const XOR = 1;

/** Prometheus adds its external labels to each series. Throws an ApiError for native histograms too. */
export async function remoteRead(api: Api, matchers: readonly Matcher[], samples: SampleBuffer): Promise<Series[]> {
  const { headers, body } = await fetchBulk(api, PATH, {
    verb: "POST",
    body: compress(requestFor(matchers, samples.period)),
    headers: {
      "content-type": "application/x-protobuf",
      "content-encoding": "snappy",
      "x-prometheus-remote-read-version": "0.1.0",
    },
  });
  try {
    if (headers.get("content-type")?.startsWith("application/x-streamed-protobuf")) return seriesIn(body, samples);
  } catch {
    // An error in mid-stream arrives as text, under status 200.
  }
  throw new ApiError(`${PATH} answered with something other than chunks of floats`);
}

function requestFor(matchers: readonly Matcher[], { from, to }: Period): Uint8Array {
  const request = new Pbf();
  const writeMatcher = ({ name, op, value }: Matcher): void => {
    request.writeVarintField(1, OPERATORS.indexOf(op));
    request.writeStringField(2, name);
    request.writeStringField(3, value);
  };
  const writeQuery = (): void => {
    request.writeVarintField(1, Math.max(0, from + 1));
    request.writeVarintField(2, to);
    for (const one of matchers) request.writeMessage(3, writeMatcher, one);
  };
  request.writeMessage(1, writeQuery, undefined);
  request.writePackedVarint(2, [STREAMED_XOR_CHUNKS]);
  return request.finish();
}

/** Each frame is its size, its checksum and a message. A long series goes on in the next frame. */
function seriesIn(body: Buffer, samples: SampleBuffer): Series[] {
  const reader = new Pbf(body);
  const found: (Series | undefined)[] = [];
  let current: { key: string; pairs: string[][] } | undefined;
  const finish = (): void => void (current && found.push(samples.take(Object.fromEntries(current.pairs))));
  const readSeries = (): void => {
    const pairs: string[][] = [];
    const chunks: Chunk[] = [];
    reader.readMessage((field) => {
      if (field === 1) pairs.push(reader.readMessage(readLabel, ["", ""]));
      if (field === 2) chunks.push(reader.readMessage(readChunk, { encoding: 0, start: 0, end: 0 }));
    }, undefined);
    const key = JSON.stringify(pairs);
    if (key !== current?.key) finish();
    current = { key, pairs };
    for (const { encoding, start, end } of chunks) {
      if (encoding !== XOR) throw new RangeError("not a chunk of floats");
      decodeXorChunk(body, start, end, samples);
    }
  };
  while (reader.pos < body.length) {
    const size = reader.readVarint();
    const checksum = body.readInt32BE(reader.pos);
    reader.pos += 4;
    const end = reader.pos + size;
    if (end > body.length || crc32c.buf(body.subarray(reader.pos, end)) !== checksum)
      throw new RangeError("a damaged frame");
    reader.readFields((field) => field === 1 && readSeries(), undefined, end);
  }
  finish();
  return found.filter((series) => series !== undefined);
}

interface Chunk {
  encoding: number;
  start: number;
  end: number;
}

function readLabel(field: number, pair: string[], reader: Pbf): void {
  if (field <= 2) pair[field - 1] = reader.readString();
}

function readChunk(field: number, chunk: Chunk, reader: Pbf): void {
  if (field === 3) chunk.encoding = reader.readVarint();
  if (field !== 4) return;
  const size = reader.readVarint();
  chunk.start = reader.pos;
  chunk.end = reader.pos += size;
}
