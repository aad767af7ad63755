// Draws a chosen chart. Each measure has a panel and a scale of its own, as units may differ.
import { counted, make } from "../../../pages/dom.js";
import { extentOf, numberAxis, timeAxis } from "./axes.js";
import { mostBars, numberOf, timeOf } from "./choice.js";

/**
 * @import {Cell, Chart, Column} from "./choice.js"
 * @typedef {{row: number, x: number, y: number}} Point
 */

const mostPanels = 4;
// Past these, dots would hide a line, and tooltips would slow the page.
const mostDotsOnLine = 60;
const mostTooltips = 3000;
const letterWidth = 7;

/** @param {Cell} cell */
const labelOf = (cell) => (cell === "" ? "(empty)" : (cell ?? "NULL"));

/**
 * The rows that have each value, in the order of the result.
 * @param {number[]} rows
 * @param {Column} [column]
 */
function groupsOf(rows, column) {
  /** @type {Map<Cell, number[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = column?.cells[row] ?? null;
    const group = groups.get(key) ?? [];
    group.push(row);
    groups.set(key, group);
  }
  return groups;
}

/** @param {Chart} chart */
const seriesOf = ({ axis, series }) => groupsOf([...axis.cells.keys()], series);

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @param {Chart} chart
 * @param {Column} measure
 * @param {Point[]} points of one series; a NULL's `y` is NaN
 */
function marksOf({ kind, axis, series }, measure, points) {
  const isLine = kind === "lines";
  const hasDots = !isLine || points.length <= mostDotsOnLine;
  const hasTooltips = axis.cells.length <= mostTooltips;
  /** @param {number} index */
  const isGap = (index) => !isLine || isNaN(points[index]?.y ?? NaN);
  const path = points.map(({ x, y }, index) =>
    isNaN(y) ? "" : `${isGap(index - 1) ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}h0`,
  );
  /** @param {number} row */
  const tooltip = (row) =>
    [axis, series, measure]
      .flatMap((column) => (column ? `${column.name}: ${labelOf(column.cells[row])}` : []))
      .join("\n");
  const dots = (hasTooltips ? points : [])
    .filter(({ y }) => !isNaN(y))
    .map(({ row, x, y }) =>
      shape("circle", { cx: x, cy: y, r: 3.5, class: hasDots ? "" : "unseen" }, [
        shape("title", {}, [tooltip(row)]),
      ]),
    );
  return [shape("path", { d: path.join("") }), ...dots];
}

/**
 * Lines or a scatter.
 * @param {Chart} chart
 * @param {Column} measure
 */
function plotView(chart, measure) {
  const isLine = chart.kind === "lines";
  const xs = chart.axis.cells.map(isLine ? timeOf : numberOf);
  const ys = measure.cells.map(numberOf);
  const drawn = [...xs.keys()].filter((row) => !isNaN(xs[row]) && !isNaN(ys[row]));
  const lacking = make(
    "p",
    "faint",
    `Not drawn, as a value is NULL or out of range: ${counted(xs.length - drawn.length)} of ` +
      `${counted(xs.length)} rows.`,
  );
  if (drawn.length === 0) {
    return [lacking];
  }
  const width = Math.max(document.body.clientWidth - 66, 300);
  const height = isLine ? 260 : 400;
  const across = isLine
    ? timeAxis(xs.filter(isFinite), width / 130)
    : numberAxis(
        drawn.map((row) => xs[row]),
        width / 110,
      );
  const up = numberAxis(
    drawn.map((row) => ys[row]),
    height / 45,
  );
  const left = Math.max(44, ...up.ticks.map(({ label }) => 14 + letterWidth * label.length));
  const [right, top, bottom] = [width - 44, 10, height - 26];
  /** @param {number} x */
  const toX = (x) => left + (right - left) * ((x - across.low) / (across.high - across.low || 1));
  /** @param {number} y */
  const toY = (y) => bottom - (bottom - top) * ((y - up.low) / (up.high - up.low));

  const grid = [
    ...up.ticks.flatMap(({ at, label }) => [
      shape("path", { d: `M${left} ${toY(at)}H${right}`, class: at === 0 ? "zero" : "" }),
      shape("text", { x: left - 8, y: toY(at) + 4, "text-anchor": "end" }, [label]),
    ]),
    ...across.ticks.flatMap(({ at, label }) => [
      shape("path", { d: `M${toX(at)} ${top}V${bottom + 4}` }),
      shape("text", { x: toX(at), y: height - 6, "text-anchor": "middle" }, [label]),
    ]),
  ];
  const marks = [...seriesOf(chart).values()].map((rows, index) => {
    const points = rows
      .filter((row) => !isNaN(xs[row]))
      .map((row) => ({ row, x: toX(xs[row]), y: toY(ys[row]) }))
      .sort((one, other) => one.x - other.x);
    return shape("g", { class: `marks series${index}` }, marksOf(chart, measure, points));
  });
  const label = `${measure.name} by ${chart.axis.name}`;
  return [
    shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, [
      shape("g", { class: "grid" }, grid),
      ...marks,
    ]),
    make("p", "faint across", chart.axis.name),
    drawn.length < xs.length && lacking,
  ];
}

/** @param {Cell} cell */
function amountOf(cell) {
  const number = numberOf(cell);
  if (cell === null || isNaN(number) || cell.includes("e") || Math.abs(number) >= 1e15) {
    return labelOf(cell);
  }
  const digits =
    Math.abs(number) < 10 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 };
  return number.toLocaleString("en", digits);
}

/**
 * Bars lie on their side, so that long labels fit, and always start at zero.
 * @param {Chart} chart
 * @param {Column} measure
 */
function barsView(chart, measure) {
  const { axis, series } = chart;
  const groups = [...groupsOf([...axis.cells.keys()], axis)];
  const shown = groups.slice(0, mostBars);
  const values = measure.cells.map(numberOf);
  const [low, high] = extentOf([0, ...shown.flatMap(([, rows]) => rows.map((row) => values[row]))]);
  /** @param {number} size */
  const percent = (size) => `${100 * (size / (high - low || 1))}%`;
  const names = [...seriesOf(chart).keys()];
  /** @param {number} row */
  const barView = (row) => {
    const name = series?.cells[row] ?? null;
    const value = values[row] || 0;
    const bar = make("i", `series${names.indexOf(name)}`);
    bar.style.marginLeft = percent(Math.min(value, 0) - low);
    bar.style.width = value === 0 ? "0" : `max(1px, ${percent(Math.abs(value))})`;
    const track = make("div", "track", bar);
    track.style.setProperty("--zero", percent(-low));
    track.title = `${series ? `${labelOf(name)}: ` : ""}${labelOf(measure.cells[row])}`;
    return [track, make("span", "amount", amountOf(measure.cells[row]))];
  };
  const categories = shown.map(([cell, rows]) => {
    const label = make("span", cell ? "label" : "label null", labelOf(cell));
    label.title = labelOf(cell);
    label.style.gridRow = `span ${rows.length}`;
    return make("div", "category", label, ...rows.flatMap(barView));
  });
  const cut = `Only the first ${mostBars} of ${counted(groups.length)} categories are drawn.`;
  return [groups.length > mostBars && make("p", "alarm", cut), make("div", "bars", ...categories)];
}

/** @param {Chart} chart */
export function chartView(chart) {
  const { kind, axis, measures, series } = chart;
  const legend = () =>
    [...seriesOf(chart).keys()].map((cell, index) =>
      make("span", "", make("i", `series${index}`), labelOf(cell)),
    );
  const panels = measures
    .slice(0, mostPanels)
    .map((measure) =>
      make(
        "figure",
        `card ${kind}-chart`,
        make("figcaption", "", make("b", "", measure.name), ` by ${axis.name}`),
        series && make("p", "legend", make("span", "faint", series.name), ...legend()),
        ...(kind === "bars" ? barsView : plotView)(chart, measure),
      ),
    );
  const rest = measures.slice(mostPanels).map(({ name }) => name);
  return make(
    "section",
    "",
    ...panels,
    rest.length > 0 && make("p", "faint", `Not drawn: ${rest.join(", ")}.`),
  );
}
