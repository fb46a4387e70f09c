// Alertmanager's own templates. We know their names, what they need of their argument and whom they call, not their text.

const DATA = "{{ $_ := len .Alerts.Firing }}";
const LIST = "{{ range . }}{{ $_ := .Labels }}{{ end }}";

/** Each shared template, and the argument that the others give it. */
const SHARED = {
  __subject: ".",
  __alertmanager: ".",
  __alertmanagerURL: ".",
  __text_alert_list: ".Alerts.Firing",
  __text_alert_list_markdown: ".Alerts.Firing",
};

interface BuiltIn {
  /** `kind.name` stands for `kind.default.name`. */
  names: string;
  /** An action that prints nothing, and fails for an argument of the wrong type. */
  needs?: string;
  calls?: (keyof typeof SHARED)[];
  isEmpty?: boolean;
}

const BUILT_IN: BuiltIn[] = [
  { names: "__alertmanager" },
  { names: "__subject jira.priority sns.message", needs: DATA },
  { names: "__alertmanagerURL", needs: "{{ $_ := .Receiver }}" },
  { names: "__text_alert_list __text_alert_list_markdown", needs: LIST },
  { names: "slack.color mattermost.color", needs: "{{ $_ := .Status }}" },
  {
    names: `__description slack.callbackid slack.pretext slack.iconemoji slack.iconurl slack.text slack.footer
      wechat.to_user wechat.to_party wechat.to_tag wechat.agent_id discord.content rocketchat.emoji rocketchat.iconurl
      rocketchat.text`,
    isEmpty: true,
  },
  {
    names: `slack.title pagerduty.description opsgenie.message victorops.entity_display_name pushover.title sns.subject
      discord.title msteams.summary msteams.title msteamsv2.title jira.summary rocketchat.title mattermost.title
      email.subject`,
    needs: DATA,
    calls: ["__subject"],
  },
  {
    names: "slack.username pagerduty.client victorops.monitoring_tool rocketchat.alias mattermost.username",
    calls: ["__alertmanager"],
  },
  {
    names: "slack.titlelink pagerduty.clientURL opsgenie.source pushover.url rocketchat.titlelink mattermost.titlelink",
    needs: "{{ $_ := .Receiver }}",
    calls: ["__alertmanagerURL"],
  },
  { names: "slack.fallback mattermost.fallback email.html", needs: DATA, calls: ["__subject", "__alertmanagerURL"] },
  {
    names: `opsgenie.description wechat.message victorops.state_message pushover.message telegram.message discord.message
      webex.message`,
    needs: DATA,
    calls: ["__text_alert_list"],
  },
  {
    names: "msteams.text msteamsv2.text jira.description mattermost.text",
    needs: DATA,
    calls: ["__text_alert_list_markdown"],
  },
  { names: "pagerduty.instances", needs: LIST },
];

export const builtInTemplates = new Map(
  BUILT_IN.flatMap((entry) => entry.names.split(/\s+/).map((name) => [name.replace(".", ".default."), entry] as const)),
);

/** What is shown for a template whose text we don't have. */
export const standIn = (name: string): string => `‹${name}›`;
export const holdsStandIn = (text: string): boolean => /‹.+›/.test(text);

/** A template that stands for a built-in one. It runs those of the shared ones that the user has replaced. */
export function builtInText(name: string, isReplaced: (name: string) => boolean): string | undefined {
  const entry = builtInTemplates.get(name);
  if (!entry || entry.isEmpty) return entry && "";
  const { needs = "", calls = [] } = entry;
  const replaced = calls.filter(isReplaced).map((called) => ` {{ template "${called}" ${SHARED[called]} }}`);
  return needs + standIn(name) + replaced.join("");
}
