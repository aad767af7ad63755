// Picks the chart that suits a result. Nothing is summed or averaged: each mark is one cell.
import { counted } from "../../../pages/dom.js";

/**
 * @typedef {string | null} Cell
 * @typedef {{name: string, role: "number" | "time" | "text", cells: Cell[]}} Column
 * @typedef {{kind: "lines" | "bars" | "scatter", axis: Column, measures: Column[],
 *   series?: Column}} Chart
 */

export const mostBars = 40;
const mostSeries = 8;

const isoTime = /^\d{4}(-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?)?)?$/;
// Numbers under these names stand for things, and their size means nothing.
const identifierName = /(^|[_ ])(id|key|code|zip|postcode|sku|rowid)$/i;
const periodName = /^"?(quarter|month|week|day|weekday|hour)"?(\(.*\))?$/i;

/**
 * NaN for NULL, and for what no axis can reach.
 * @param {Cell} cell
 */
export const numberOf = (cell) =>
  cell !== null && Math.abs(Number(cell)) < 1e300 ? Number(cell) : NaN;

/**
 * Milliseconds, or NaN. A time with no zone is read as UTC, and so is shown as written.
 * @param {Cell} cell
 */
export function timeOf(cell) {
  if (cell === null || !isoTime.test(cell)) {
    return NaN;
  }
  return Date.parse(cell.length > 10 ? cell.replace(" ", "T").replace(/Z?$/, "Z") : cell);
}

/** @param {Column} column */
const distinct = ({ cells }) => new Set(cells).size;

/**
 * Whether no two rows agree in all of the columns.
 * @param {Column[]} columns
 */
function isKey(...columns) {
  const keys = columns[0].cells.map((_, row) => JSON.stringify(columns.map((c) => c.cells[row])));
  return new Set(keys).size === keys.length;
}

/**
 * Months are often text, and years numbers.
 * @param {Column} column
 * @param {number} place
 * @returns {Column}
 */
function withRoleByContent(column, place) {
  const { name, role } = column;
  const cells = column.cells.filter((cell) => cell !== null);
  const isYear = (place === 0 ? /(^|[\W_])(year|yr)(\W|$)/i : /^year$/i).test(name);
  /** @param {string} cell */
  const isTime = (cell) => !isNaN(timeOf(cell)) && (isYear || cell.includes("-"));
  if (cells.length > 0 && cells.every(isTime)) {
    return { ...column, role: "time" };
  }
  const isLabel = identifierName.test(name) || /[a-z]I[dD]$/.test(name) || periodName.test(name);
  return isLabel && role === "number" ? { ...column, role: "text" } : column;
}

/**
 * The column that the rows lie along and, if that repeats, the one that tells them apart.
 * @param {Column[]} labels
 * @returns {{axis: Column, series?: Column} | undefined}
 */
function layoutOf([first, second]) {
  if (first && isKey(first)) {
    return { axis: first };
  }
  if (!second) {
    return undefined;
  }
  if (isKey(second) && second.role !== "time") {
    return { axis: second };
  }
  const layouts = [
    { axis: first, series: second },
    { axis: second, series: first },
  ].filter(({ series }) => distinct(series) <= mostSeries);
  return isKey(first, second)
    ? (layouts.find(({ axis }) => axis.role === "time") ?? layouts[0])
    : undefined;
}

/**
 * @param {Column[]} given
 * @returns {Chart | string} the chart, or why there is none
 */
export function chooseChart(given) {
  const rows = given[0].cells.length;
  const columns = given.map(withRoleByContent);
  const measures = columns.filter(
    ({ role, cells }) => role === "number" && cells.some((cell) => !isNaN(numberOf(cell))),
  );
  if (rows < 2 || measures.length === 0) {
    return rows < 2 ? "it takes two rows or more" : "no column holds amounts";
  }
  const labels = columns.filter((column) => column.role !== "number" && distinct(column) > 1);
  const layout = layoutOf(labels);
  if (layout?.axis.role === "time") {
    return { kind: "lines", ...layout, measures };
  }
  if (measures.length === 2 && (!layout || distinct(layout.axis) > mostBars)) {
    const series = labels.find((column) => distinct(column) <= mostSeries);
    return { kind: "scatter", axis: measures[0], measures: [measures[1]], series };
  }
  return layout
    ? { kind: "bars", ...layout, measures }
    : `no time or category, alone or in up to ${mostSeries} series, tells the ${counted(rows)} ` +
        "rows apart. Group them in the statement to get one";
}
