// Floats to a given precision. `toFixed` and its kin round an exact half up, where Go rounds it to even.

/** `size` times 10^`power`, rounded to an integer. */
function scaled(size: number, power: number): bigint {
  let whole = size;
  let divisor = 10n ** BigInt(Math.max(0, -power));
  for (; !Number.isInteger(whole); whole *= 2) divisor *= 2n;
  const dividend = BigInt(whole) * 10n ** BigInt(Math.max(0, power));
  const quotient = dividend / divisor;
  const twiceRest = 2n * (dividend % divisor);
  return twiceRest > divisor || (twiceRest === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** %f of a finite number that is not negative. */
export function fixed(size: number, decimals: number): string {
  const digits = String(scaled(size, decimals)).padStart(decimals + 1, "0");
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/** %e of the same. */
export function exponential(size: number, decimals: number): string {
  const exponent = Number(size.toExponential(Math.min(decimals, 100)).split("e")[1]);
  const digits = String(scaled(size, decimals - exponent)).padEnd(decimals + 1, "0");
  const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return `${digits[0]}${decimals > 0 ? "." : ""}${digits.slice(1)}e${power}`;
}

/** %g of the same. */
export function general(size: number, precision: number, keepZeros: boolean): string {
  const significant = Math.max(1, precision);
  const long = exponential(size, significant - 1);
  const exponent = Number(long.split("e")[1]);
  const text = exponent < -4 || exponent >= significant ? long : fixed(size, significant - 1 - exponent);
  return keepZeros ? text : text.replace(/(?:\.0*|(\.\d*?)0*)(?=e|$)/, "$1");
}
