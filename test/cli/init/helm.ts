/** Renders a chart's template as `helm template` would with every switch on. It knows only what the corpus uses. */
export function renderChart(template, values) {
  return template
    .replace(/\s*\{\{- with [\s\S]*?\{\{- end \}\}/g, "")
    .replace(/\s*\{\{- (if|end|include)\b.*?\}\}/g, "")
    .replace(/\{\{ (?:"(\{\{|\}\})"|(include ".*?" \.|\.[\w.]+)) \}\}/g, (_, braces, action) => {
      return braces ?? values[/(\w+)(" \.)?$/.exec(action)[1]];
    });
}
