// Builds the page from its JSON: the statement, what to beware of, chart, table and receipt.
import { counted, data, make } from "../../../pages/dom.js";
import { chartView } from "./charts.js";
import { chooseChart } from "./choice.js";
import { tableView } from "./table.js";

/**
 * @import {Cell, Column} from "./choice.js"
 * @typedef {{source?: string, table: string, rows?: number, header_row?: number,
 *   delimiter?: string, encoding?: string, masked_spans?: number,
 *   read_as?: Record<string, string>}} Reading
 * @typedef {{statement: string, made: string, dialect: string, row_count: number,
 *   truncated: boolean, masked_columns: string[], warnings: string[], reading: Reading[]}} Receipt
 */

/** @type {{receipt: Receipt, columns: Omit<Column, "cells">[], rows: Cell[][]}} */
const result = data("result");
const { receipt, rows } = result;

/** @param {number} count */
const rowCount = (count) => `${counted(count)} ${count === 1 ? "row" : "rows"}`;

/** @param {Reading} reading */
function readingView(reading) {
  const facts = [
    reading.source !== reading.table && reading.source && `in ${reading.source}`,
    reading.rows !== undefined && rowCount(reading.rows),
    reading.header_row && `header in row ${reading.header_row}`,
    reading.delimiter && `delimiter ${JSON.stringify(reading.delimiter)}`,
    reading.encoding,
    reading.masked_spans && `masked spans: ${counted(reading.masked_spans)}`,
  ];
  return make(
    "div",
    "",
    make("p", "", make("b", "", reading.table), " ", facts.filter(Boolean).join(", ")),
    ...Object.entries(reading.read_as ?? {}).map(([name, how]) =>
      make("p", "faint", `${name}: ${how}`),
    ),
  );
}

const columns = result.columns.map((column, place) => ({
  ...column,
  cells: rows.map((row) => row[place]),
}));
const cuts = [
  receipt.truncated &&
    `The statement has more rows: it was stopped after ${rowCount(receipt.row_count)}.`,
  rows.length < receipt.row_count &&
    `This page holds only the first ${counted(rows.length)} of ${rowCount(receipt.row_count)}.`,
].filter(Boolean);
const chart = cuts.length > 0 ? "rows are missing" : chooseChart(columns);
const masked = receipt.masked_columns.join(", ");

document.body.append(
  make("h1", "", `${document.title}: ${rowCount(receipt.row_count)}`),
  make("p", "faint", `${receipt.made}, dialect ${receipt.dialect}`),
  make("pre", "card statement", receipt.statement),
  ...cuts.map((cut) => make("p", "alarm", cut)),
  ...receipt.warnings.map((warning) => make("p", "warning", `Warning: ${warning}`)),
  masked && make("p", "faint", `Masked as personal data: ${masked}.`),
  typeof chart === "string" ? make("p", "faint", `No chart: ${chart}.`) : chartView(chart),
  tableView(columns),
  make("h2", "", "How the tables were read"),
  make(
    "div",
    "card receipt",
    ...receipt.reading.map(readingView),
    receipt.reading.length === 0 && "None was read.",
  ),
);
