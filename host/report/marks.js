// The small parts that the report is drawn with.
import { make } from "../../pages/dom.js";

/**
 * @param {string} classes
 * @param {"width" | "height" | "flexGrow"} extent
 * @param {string} amount
 */
export function bar(classes, extent, amount) {
  const element = make("i", classes);
  element.style[extent] = amount;
  return element;
}

/**
 * @param {string} classes
 * @param {number} share
 */
export const meter = (classes, share) =>
  make("div", `meter ${classes}`, bar("", "width", `${100 * share}%`));

/** @param {number} share */
export const percent = (share) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

/** @param {unknown} value */
export const rounded = (value) =>
  Number(value).toLocaleString("en", { maximumSignificantDigits: 7 });

/**
 * @param {string} summary
 * @param {Node[]} children
 */
export const fold = (summary, children) =>
  make("details", "fold", make("summary", "faint", summary), ...children);
