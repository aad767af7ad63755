// Plots of drift: each measure before and now, on one axis.
import { counted, make } from "../../pages/dom.js";
import { bar, fold, percent, rounded } from "./marks.js";

/**
 * @typedef {number | (number | string)[] | Record<string, number>} Amount
 * @typedef {{measure: string, drifted: boolean, message: string, before?: Amount,
 *   after?: Amount}} Measure
 */

/**
 * The bars of a plot, in pairs: each with its label, where it starts and ends, and its text.
 * @param {Measure} measure
 * @returns {[label: string, from: number, to: number, text: string][]}
 */
function barsOf({ measure, before = 0, after = 0 }) {
  if (typeof before === "object" && !Array.isArray(before)) {
    const [was, is] = [before, after].map((shares) => new Map(Object.entries(shares)));
    /** @param {string} label */
    const move = (label) => Math.abs((is.get(label) ?? 0) - (was.get(label) ?? 0));
    return [...new Set([...was.keys(), ...is.keys()])]
      .sort((one, other) => move(other) - move(one))
      .slice(0, 6)
      .flatMap((label) => [
        [label, 0, was.get(label) ?? 0, percent(was.get(label) ?? 0)],
        ["", 0, is.get(label) ?? 0, percent(is.get(label) ?? 0)],
      ]);
  }
  return [before, after].map((amount, index) => {
    const label = index === 0 ? "before" : "now";
    if (Array.isArray(amount)) {
      const [from, to] = amount.map((end) => (typeof end === "string" ? Date.parse(end) : end));
      const ends = amount.map((end) => (typeof end === "string" ? end : rounded(end)));
      return [label, from, to, ends.join(" to ")];
    }
    const number = Number(amount);
    const text = measure === "nulls" || measure === "odd" ? percent(number) : rounded(number);
    return [label, Math.min(number, 0), Math.max(number, 0), text];
  });
}

/** @param {Measure} measure */
function plotView(measure) {
  const bars = measure.before === undefined ? [] : barsOf(measure);
  const least = Math.min(...bars.map(([, from]) => from));
  const width = Math.max(...bars.map(([, , to]) => to)) - least || 1;
  const cells = bars.flatMap(([label, from, to, text], index) => {
    const mark = bar(index % 2 === 0 ? "unjudged" : "", "width", `${(100 * (to - from)) / width}%`);
    mark.style.marginLeft = `${(100 * (from - least)) / width}%`;
    return [make("span", "", label), make("div", "track", mark), make("span", "faint", text)];
  });
  return make(
    "div",
    `plot ${measure.drifted ? "failed" : "passed"}`,
    make("p", "", measure.message),
    make("div", "bars", ...cells),
  );
}

/** @param {Measure[]} drift */
export function driftView(drift) {
  const [large, small] = [true, false].map((drifted) =>
    drift.filter((measure) => measure.drifted === drifted).map(plotView),
  );
  return [
    large.length > 0 && make("div", "plots", ...large),
    small.length > 0 &&
      fold(`${counted(small.length)} within the limits`, [make("div", "plots", ...small)]),
  ];
}
