// Ranges and round ticks for numbers and times.

/** @typedef {{low: number, high: number, ticks: {at: number, label: string}[]}} Axis */

const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;
const month = 30.44 * day;
const fixedSteps = [
  ...[1, 10, 100],
  ...[second, minute].flatMap((unit) => [1, 5, 15, 30].map((count) => count * unit)),
  ...[1, 3, 6, 12].map((count) => count * hour),
  ...[1, 2, 7, 14].map((count) => count * day),
];

/**
 * The least and the greatest, NaN aside.
 * @param {number[]} values
 */
export const extentOf = (values) =>
  values.reduce(
    ([low, high], value) => [value < low ? value : low, value > high ? value : high],
    [Infinity, -Infinity],
  );

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {number} step
 * @param {number} low
 * @param {number} high
 */
function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * @param {number[]} values
 * @param {number} count about how many ticks fit
 * @returns {Axis}
 */
export function numberAxis(values, count) {
  let [low, high] = extentOf(values);
  // Zero is left out only where it would flatten the values.
  const isFlat = high - low <= Math.abs(high) * 1e-12;
  if (isFlat || low < high / 2) {
    low = Math.min(low, 0);
  }
  if (isFlat || high > low / 2) {
    high = Math.max(high, 0);
  }
  const round = roundStep(high / count - low / count || 1);
  const step = values.every(Number.isInteger) ? Math.max(round, 1) : round;
  low = Math.floor(low / step) * step;
  high = Math.max(Math.ceil(high / step) * step, low + step);
  const size = Math.max(-low, high);
  const { format } = new Intl.NumberFormat("en", {
    notation: size >= 1e15 || size < 1e-4 ? "scientific" : step >= 1e5 ? "compact" : "standard",
    maximumSignificantDigits: 14,
  });
  const ticks = multiples(step, low - step / 2, high + step / 2);
  return { low, high, ticks: ticks.map((at) => ({ at, label: format(at) })) };
}

/**
 * @param {number[]} times
 * @param {number} count about how many ticks fit
 * @returns {Axis}
 */
export function timeAxis(times, count) {
  const [low, high] = extentOf(times);
  const sorted = [...new Set(times)].sort((left, right) => left - right);
  // No tick is finer than the data, so that months are not labelled as days.
  const [gap] = extentOf(sorted.slice(1).map((time, index) => time - sorted[index]));
  const least = Math.max((high - low) / count, sorted.length > 1 ? gap * 0.9 : day);
  const step = fixedSteps.find((candidate) => candidate >= least);
  const months =
    [1, 2, 3, 6, 12].find((n) => n * month >= least) ?? 12 * roundStep(least / month / 12);
  const places = step
    ? multiples(step, low, high)
    : multiples(months, low / month - 4, high / month + 4)
        .map((since1970) => Date.UTC(1970, since1970))
        .filter((at) => at >= low && at <= high);
  const [, length] = [
    [12 * month, 4],
    [month, 7],
    [day, 10],
    [minute, 16],
    [second, 19],
  ].find(([unit]) => (step ?? months * month) >= unit) ?? [1, 23];
  /** @param {number} at */
  const tick = (at) => ({
    at,
    label: new Date(at).toISOString().slice(0, length).replace("T", " "),
  });
  return { low, high, ticks: (places.length > 1 ? places : [low, high]).map(tick) };
}
