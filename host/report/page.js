// Builds the report from the page's JSON.
import { counted, data, make } from "../../pages/dom.js";

/**
 * @typedef {{severity: string, code: string, message: string, place: string, count?: number,
 *   help?: string, rule?: string, value?: string, excerpt?: string, excerpt_column?: number,
 *   excerpt_withheld?: boolean}} Finding
 * @typedef {[path: string, outcome: string, status: string, format: string, size: string,
 *   sha256: string, findings?: Finding[], more?: number]} Entry
 * @typedef {string | boolean | null} Value
 * @typedef {{name: string, type: string, masked: boolean, null_count: string, distinct: string,
 *   odd_count?: string, min: Value, max: Value, mean: Value, quantiles?: {p50: Value},
 *   histogram?: {counts: string[]}, top_values?: {value: Value, count: string}[]}} Column
 * @typedef {{table: string, row_count: string, columns: Column[]}} Profile
 * @typedef {{count: number, label: string, outcome: string}} Figure
 * @typedef {{title: string, subject: string, made: string, notes: string[], cutShort: boolean,
 *   figures: Figure[], profiles: Profile[]}} Heading
 */

const rowsAtOnce = 200;

/** @type {Heading} */
const heading = data("heading");
/** @type {Entry[]} */
const entries = data("entries");

/**
 * @param {string} classes
 * @param {"width" | "height" | "flexGrow"} extent
 * @param {string} amount
 */
function bar(classes, extent, amount) {
  const element = make("i", classes);
  element.style[extent] = amount;
  return element;
}

/**
 * @param {string} classes
 * @param {number} share
 */
const meter = (classes, share) =>
  make("div", `meter ${classes}`, bar("", "width", `${100 * share}%`));

function coverage() {
  const figures = heading.figures.filter(({ count }) => count > 0);
  return make(
    "section",
    "card coverage",
    make(
      "div",
      "figures",
      ...figures.map(({ count, label, outcome }) =>
        make("div", outcome, make("b", "", counted(count)), label),
      ),
    ),
    make(
      "div",
      "shares",
      ...figures.map(({ count, outcome }) => bar(outcome, "flexGrow", `${count}`)),
    ),
    heading.cutShort && make("p", "alarm", "Not everything was checked."),
    ...heading.notes.map((note) => make("p", "faint", note)),
  );
}

/** @param {Finding} finding */
function findingView(finding) {
  const caret = "^".padStart(finding.excerpt_column ?? 0);
  return make(
    "div",
    `finding ${finding.severity === "error" ? "failed" : "warned"}`,
    make("code", "faint", `${finding.place.slice(1)} ${finding.code}`.trim()),
    finding.message,
    finding.count !== undefined && ` (the first of ${counted(finding.count)})`,
    finding.excerpt !== undefined && make("pre", "", `${finding.excerpt}\n`, make("b", "", caret)),
    finding.excerpt_withheld &&
      make("p", "faint", "The text is withheld, as it may hold masked values."),
    finding.value && make("pre", "", finding.value),
    finding.help && make("p", "faint", `Next: ${finding.help}`),
    finding.rule && make("p", "faint", `Rule: ${finding.rule}`),
  );
}

/** @param {Entry} entry */
function entryView([path, outcome, status, format, size, sha256, findings = [], more = 0]) {
  const hash = make("code", "faint", sha256.slice(0, 12));
  hash.title = sha256;
  const facts = make("span", "faint", [format, size].filter(Boolean).join(", "));
  return make(
    "div",
    `entry ${outcome}`,
    make("div", "line", make("span", "status", status), make("span", "path", path), facts, hash),
    ...findings.map(findingView),
    more > 0 && make("div", "finding faint", `and ${counted(more)} more`),
  );
}

/** @param {Value | undefined} value */
const rounded = (value) => Number(value).toLocaleString("en", { maximumSignificantDigits: 7 });

/**
 * @param {Column} column
 * @param {number} rows
 */
function shapeView(column, rows) {
  if (column.masked) {
    return [make("p", "faint", "Masked as personal data.")];
  }
  if (!column.histogram) {
    return (column.top_values ?? []).flatMap(({ value, count }) => [
      make("div", "ends", make("span", "", String(value)), make("span", "faint", counted(count))),
      meter("", Number(count) / rows),
    ]);
  }
  const counts = column.histogram.counts.map(Number);
  const highest = Math.max(...counts);
  const bars = counts.map((count) => {
    const element = bar("", "height", count === 0 ? "0" : `max(2px, ${(100 * count) / highest}%)`);
    element.title = counted(count);
    return element;
  });
  return [
    make("div", "histogram", ...bars),
    make(
      "div",
      "ends faint",
      make("span", "", String(column.min)),
      make("span", "", String(column.max)),
    ),
    column.mean !== null &&
      make("p", "faint", `mean ${rounded(column.mean)}, median ${rounded(column.quantiles?.p50)}`),
  ];
}

/**
 * @param {Column} column
 * @param {number} rows
 */
function columnView(column, rows) {
  const odd = Number(column.odd_count ?? 0) > 0 ? `, ${counted(column.odd_count ?? 0)} odd` : "";
  return make(
    "div",
    "card column",
    make("div", "ends", make("b", "", column.name), make("span", "faint", column.type)),
    make(
      "p",
      "faint",
      `${counted(column.null_count)} missing, ${counted(column.distinct)} distinct${odd}`,
    ),
    meter("warned", Number(column.null_count) / Math.max(rows, 1)),
    ...shapeView(column, rows),
  );
}

/**
 * @param {Profile} profile
 * @param {(text: string) => boolean} matches
 */
function profileView({ table, row_count, columns }, matches) {
  const shown = columns.filter(({ name, type }) => matches(`${table} ${name} ${type}`));
  return make(
    "section",
    "",
    make("h2", "", `${table}: ${counted(row_count)} rows, ${counted(columns.length)} columns`),
    make("div", "columns", ...shown.map((column) => columnView(column, Number(row_count)))),
  );
}

/**
 * Few rows at a time, so that the page stays quick however many files there are.
 * @param {Entry[]} matching
 */
function entriesView(matching) {
  const list = make("div", "card");
  const more = make("button", "");
  const extend = () => {
    const from = list.childElementCount;
    list.append(...matching.slice(from, from + rowsAtOnce).map(entryView));
    const left = matching.length - list.childElementCount;
    more.textContent = `Show more (${counted(left)} left)`;
    more.hidden = left === 0;
  };
  more.addEventListener("click", extend);
  extend();
  const tally = `${counted(matching.length)} of ${counted(entries.length)}, problems first`;
  return make("section", "", make("p", "faint", tally), list, more);
}

const searchable = entries.map(([path, , status, format, , sha256, findings = []]) =>
  [path, status, format, sha256, ...findings.map(({ code, message }) => `${code} ${message}`)].join(
    " ",
  ),
);
const filter = document.createElement("input");
const results = make("div", "");

function show() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {string} text */
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  results.replaceChildren(
    entries.length > 0 ? entriesView(entries.filter((_, index) => matches(searchable[index]))) : "",
    ...heading.profiles.map((profile) => profileView(profile, matches)),
  );
}

filter.type = "search";
filter.placeholder = filter.ariaLabel =
  heading.profiles.length > 0 ? "Filter by column or type" : "Filter by name, verdict or finding";
filter.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
filter.addEventListener("input", show);
document.title = `${heading.title}: ${heading.subject}`;
document.body.append(
  make("h1", "", document.title),
  make("p", "faint", heading.made),
  coverage(),
  filter,
  results,
);
show();
