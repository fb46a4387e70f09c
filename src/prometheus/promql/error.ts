/** Offsets into an expression's text; `to` is exclusive. */
export interface Span {
  from: number;
  to: number;
}

/** An expression that Prometheus would refuse, or that failed at a step. */
export class PromqlError extends Error implements Span {
  override readonly name = "PromqlError";
  readonly from: number;
  readonly to: number;
  readonly hint: string | undefined;

  constructor(message: string, { from, to }: Span, hint?: string) {
    super(message);
    this.from = from;
    this.to = to;
    this.hint = hint;
  }
}

/** Newer versions of Prometheus take it, or do behind a feature flag. */
export class UnsupportedPromql extends PromqlError {}

export function experimental(feature: string, span: Span): PromqlError {
  const hint = "Prometheus 3.5 refuses it too, with its default settings. Rewrite the expression without it.";
  return new UnsupportedPromql(`${feature} is experimental, and is not supported`, span, hint);
}

export function onlyInVersion3(feature: string, span: Span): PromqlError {
  return new PromqlError(`${feature} needs Prometheus 3`, span, "Rewrite it, or use --prometheus 3.");
}
