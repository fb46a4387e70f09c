// The shape of alertmanager.yml.
import { flag, refuse, text } from "../../files/fields.js";
import { isMap, type Yaml } from "../../files/yaml.js";
import { globalSettings, integrationFields } from "./global.js";
import type { Settings } from "./integrations.js";
import { anything, durationText, type FieldReader, listOf, mapOf, needs, type Section, section } from "./shape.js";

const texts = listOf(text);
const textMap = mapOf(text);
/** Unlike the empty text, a pattern with no value is an error. */
const patternMap = mapOf((node) => (node.value === null ? null : text(node)));

const ROUTE = {
  receiver: text,
  group_by: texts,
  group_wait: durationText,
  group_interval: durationText,
  repeat_interval: durationText,
  match: textMap,
  match_re: patternMap,
  matchers: texts,
  mute_time_intervals: texts,
  active_time_intervals: texts,
  continue: flag,
  labels: textMap,
};

export type RawRoute = Section<typeof ROUTE> & { routes?: RawRoute[] };
const route: FieldReader<RawRoute> = section({
  ...ROUTE,
  routes: listOf((node) =>
    node.value === null ? refuse(node, "this route is empty", "Remove it, or give it a receiver.") : route(node),
  ),
});

const inhibition = section({
  name: text,
  source_match: textMap,
  source_match_re: patternMap,
  source_matchers: texts,
  target_match: textMap,
  target_match_re: patternMap,
  target_matchers: texts,
  equal: texts,
});
export type RawInhibition = ReturnType<typeof inhibition>;

const timeSpec = section({
  times: listOf(section({ start_time: text, end_time: text })),
  weekdays: texts,
  days_of_month: texts,
  months: texts,
  years: texts,
  location: text,
});
export type RawTimeSpec = ReturnType<typeof timeSpec>;

const interval = section({ name: text, time_intervals: listOf(timeSpec) }, needs("name"));
export type RawInterval = ReturnType<typeof interval>;

export type RawReceiver = Settings & { name?: string };

export type RawConfig = {
  global?: Settings;
  templates?: string[];
  route?: RawRoute;
  receivers?: RawReceiver[];
  inhibit_rules?: RawInhibition[];
  time_intervals?: RawInterval[];
  mute_time_intervals?: RawInterval[];
};

export function readDocument(document: Yaml, isRunning = false): RawConfig {
  const { value: global } = document.at("global");
  const integrations = integrationFields(isMap(global) ? global : {}, isRunning);
  const receiver = section({ name: text, labels: textMap, ...integrations }, needs("name"));
  const fields = {
    global: globalSettings(isRunning),
    route,
    receivers: listOf((node) => {
      if (node.at("name").value === null)
        refuse(node.at("name"), "this receiver has no name", 'If it is called null, write "null" in quotes.');
      return receiver(node);
    }),
    inhibit_rules: listOf(inhibition),
    time_intervals: listOf(interval),
    mute_time_intervals: listOf(interval),
    templates: texts,
    tracing: anything,
    event_recorder: anything,
  };
  return section(fields, needs("route"))(document);
}
