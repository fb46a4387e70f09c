// What a server's results must look like: the schema of its revision, and the little more that official clients demand.
// They read every revision of an era alike, so a field of a later one must be sound in an earlier one too.
import {
  BOOLEAN,
  byType,
  type Fields,
  listOf,
  mapOf,
  OBJECT,
  objectOf,
  oneOf,
  type Shape,
  STRING,
  satisfying,
} from "./shape.js";
import { isModern, META } from "./versions.js";
import { isObject } from "./wire.js";

export interface ResultShapes {
  /** The result of `initialize` or `server/discover`. */
  opening: Shape;
  /** A page of any list, apart from its items and its cache hints. */
  page: Shape;
  /** One item of each list. */
  tools: Shape;
  prompts: Shape;
  resources: Shape;
  templates: Shape;
  /** The result of a call that has finished. */
  call: Shape;
}

/** What the official clients enforce, or that and all else that the schema says. */
export type Strictness = "clients" | "schema";

const DAY_AND_TIME = /^(\d{4}-\d\d-(\d\d))T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/;

const TIMESTAMP = satisfying("an RFC 3339 time with its zone", (value) => {
  const [, date, day] = (typeof value === "string" && DAY_AND_TIME.exec(value)) || [];
  return date !== undefined && new Date(date).getUTCDate() === Number(day);
});

const BASE64 = satisfying("base64", (value) => {
  try {
    return typeof value === "string" && atob(value) !== undefined;
  } catch {
    return false;
  }
});

const ICON = objectOf({ src: STRING }, { mimeType: STRING, sizes: listOf(STRING), theme: oneOf("light", "dark") });
const LABELS: Fields = { title: STRING, description: STRING, icons: listOf(ICON) };
const IDENTITY = objectOf({ name: STRING, version: STRING }, { ...LABELS, websiteUrl: STRING });

const PRIORITY = satisfying("a number from 0 to 1", (value) => typeof value === "number" && value >= 0 && value <= 1);
const ANNOTATED: Fields = {
  _meta: OBJECT,
  annotations: objectOf(
    {},
    { audience: listOf(oneOf("user", "assistant")), priority: PRIORITY, lastModified: TIMESTAMP },
  ),
};
const RESOURCE_LABELS: Fields = { ...LABELS, ...ANNOTATED, mimeType: STRING };

const TEXT_BODY = objectOf({ uri: STRING, text: STRING }, { mimeType: STRING, _meta: OBJECT });
const BLOB_BODY = objectOf({ uri: STRING, blob: BASE64 }, { mimeType: STRING, _meta: OBJECT });
const BODY: Shape = (value) => {
  const asText = TEXT_BODY(value);
  return asText && isObject(value) && value.blob !== undefined ? BLOB_BODY(value) : asText;
};
const MEDIA = objectOf({ data: BASE64, mimeType: STRING }, ANNOTATED);

const HINTS: Fields = {
  readOnlyHint: BOOLEAN,
  destructiveHint: BOOLEAN,
  idempotentHint: BOOLEAN,
  openWorldHint: BOOLEAN,
};
const TOOL_LABELS: Fields = { ...LABELS, _meta: OBJECT, annotations: objectOf({}, { title: STRING, ...HINTS }) };
const EXECUTION = objectOf({}, { taskSupport: oneOf("forbidden", "optional", "required") });

const CAPABILITIES: Fields = {
  experimental: mapOf(OBJECT),
  extensions: mapOf(OBJECT),
  logging: OBJECT,
  completions: OBJECT,
  prompts: objectOf({}, { listChanged: BOOLEAN }),
  resources: objectOf({}, { listChanged: BOOLEAN, subscribe: BOOLEAN }),
  tools: objectOf({}, { listChanged: BOOLEAN }),
};
const TASKS = objectOf(
  {},
  { list: OBJECT, cancel: OBJECT, requests: objectOf({}, { tools: objectOf({}, { call: OBJECT }) }) },
);

const TOKEN = satisfying(
  "a string or a whole number",
  (value) => typeof value === "string" || Number.isSafeInteger(value),
);
const HANDSHAKE_META = objectOf(
  {},
  { progressToken: TOKEN, "io.modelcontextprotocol/related-task": objectOf({ taskId: STRING }) },
);

const COMPLETE = oneOf("complete");
const CACHE_FIELDS: Fields = {
  resultType: COMPLETE,
  ttlMs: satisfying("a whole number from 0", (value) => Number.isInteger(value) && (value as number) >= 0),
  cacheScope: oneOf("public", "private"),
};

/** What each page of a stateless list must say. */
export const CACHE_HINTS: Shape = objectOf(CACHE_FIELDS);

function shapesOfEras(strictness: Strictness): Record<"handshake" | "stateless", ResultShapes> {
  const unenforced = (fields: Fields): Fields => (strictness === "schema" ? fields : {});
  const resource = objectOf(
    { uri: STRING, name: STRING },
    {
      ...RESOURCE_LABELS,
      size: satisfying("a number", (value) => typeof value === "number"),
      ...unenforced({ size: satisfying("a whole number", Number.isInteger) }),
    },
  );
  const argument = objectOf(
    { name: STRING },
    { description: STRING, required: BOOLEAN, ...unenforced({ title: STRING }) },
  );
  const items = {
    prompts: objectOf({ name: STRING }, { ...LABELS, _meta: OBJECT, arguments: listOf(argument) }),
    resources: resource,
    templates: objectOf({ uriTemplate: STRING, name: STRING }, RESOURCE_LABELS),
  };
  const content = listOf(
    byType({
      text: objectOf({ text: STRING }, ANNOTATED),
      image: MEDIA,
      audio: MEDIA,
      resource_link: resource,
      resource: objectOf({ resource: BODY }, ANNOTATED),
    }),
  );
  const schema = objectOf({ type: oneOf("object") }, { properties: mapOf(OBJECT), required: listOf(STRING) });
  const _meta = objectOf({}, unenforced({ [META.serverInfo]: IDENTITY }));
  return {
    handshake: {
      ...items,
      opening: objectOf(
        {
          protocolVersion: STRING,
          capabilities: objectOf({}, { ...CAPABILITIES, tasks: TASKS }),
          serverInfo: IDENTITY,
        },
        { instructions: STRING, _meta: HANDSHAKE_META },
      ),
      page: objectOf({}, { nextCursor: STRING, _meta: HANDSHAKE_META }),
      tools: objectOf(
        { name: STRING, inputSchema: schema },
        { ...TOOL_LABELS, outputSchema: schema, execution: EXECUTION },
      ),
      call: objectOf(unenforced({ content }), {
        content,
        isError: BOOLEAN,
        structuredContent: OBJECT,
        _meta: HANDSHAKE_META,
      }),
    },
    stateless: {
      ...items,
      opening: objectOf(
        { supportedVersions: listOf(STRING), capabilities: objectOf({}, CAPABILITIES), ...unenforced(CACHE_FIELDS) },
        { instructions: STRING, _meta },
      ),
      page: objectOf({}, { nextCursor: STRING, _meta }),
      tools: objectOf(
        { name: STRING, inputSchema: objectOf({ type: oneOf("object") }, { $schema: STRING }) },
        { ...TOOL_LABELS, outputSchema: objectOf({}, { $schema: STRING }) },
      ),
      call: objectOf({ resultType: COMPLETE, content }, { isError: BOOLEAN, _meta }),
    },
  };
}

const SHAPES = { clients: shapesOfEras("clients"), schema: shapesOfEras("schema") };

export function resultShapes(protocol: string, strictness: Strictness = "clients"): ResultShapes {
  return isModern(protocol) ? SHAPES[strictness].stateless : SHAPES[strictness].handshake;
}
