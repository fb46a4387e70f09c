// Counts are an object from a series, as a rule would write it, to how far it rose in one round. `up` is a level.

const TARGET_LABELS = ["__name__", "job", "instance", "le"];
/** A loaded machine makes anything slow, so a bucket is compared only for calls that the fault holds past its bound. */
const isSlowedBy = (fault, { le, method }) => Number(le) < (fault.lasts ?? 0) && method !== "GET";

/** The name under which a series is compared, or undefined if it isn't. */
export function comparedAs(name, labels, families, fault) {
  const family = families.find((one) => [one, `${one}_count`, `${one}_bucket`].includes(name));
  if (!family || (name === `${family}_bucket` && !isSlowedBy(fault, labels))) return undefined;
  const pairs = Object.entries(labels).flatMap(([label, value]) =>
    TARGET_LABELS.includes(label) || value === "" ? [] : `${label}="${value}"`,
  );
  return `${name}{${[...pairs.sort(), ...(labels.le ? [`le="${Number(labels.le)}"`] : [])].join(",")}}`;
}

/** Both sides must move the same series, each to within half a request. */
export function disagreements(real, model) {
  return [...new Set([...Object.keys(real), ...Object.keys(model)])].sort().flatMap((series) => {
    const [counted, modelled] = [real[series] ?? 0, model[series] ?? 0];
    const agrees = counted > 0 === modelled > 0 && Math.abs(counted - modelled) <= 0.5;
    return agrees ? [] : `${series}: real ${counted}, model ${modelled < 0.5 ? modelled : Math.round(modelled)}`;
  });
}
