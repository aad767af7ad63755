// Builds the report from the page's JSON.
import { counted, data, make } from "../../pages/dom.js";
import { bar, fold, meter, percent, rounded } from "./marks.js";
import { driftView } from "./plots.js";

/**
 * @typedef {{severity: string, code: string, message: string, place: string, count?: number,
 *   help?: string, rule?: string, value?: string, excerpt?: string, excerpt_column?: number,
 *   excerpt_withheld?: boolean}} Finding
 * @typedef {{outcome: string, text: string, examples: number[], table: string, rule: string,
 *   rows?: number, failing_rows?: number}} Check
 * @typedef {[path: string, outcome: string, status: string, format: string, size: string,
 *   sha256: string, findings?: Finding[], more?: number, checks?: Check[],
 *   drift?: import("./plots.js").Measure[]]} Entry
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
// More of one kind than these are folded.
const openFindings = 3;
const openPasses = 12;

/** @type {Record<string, string>} */
const checkWords = { failed: "failed", warned: "warning", unjudged: "unchecked", passed: "passed" };

/** @type {Heading} */
const heading = data("heading");
/** @type {Entry[]} */
const entries = data("entries");

function checkTally() {
  const checks = entries.flatMap((entry) => entry[8] ?? []);
  const counts = Object.entries(checkWords).flatMap(([outcome, word]) => {
    const count = checks.filter((check) => check.outcome === outcome).length;
    return count > 0 ? [`${counted(count)} ${word}`] : [];
  });
  return checks.length > 0 && make("p", "faint", `Checks: ${counts.join(", ")}`);
}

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
    checkTally(),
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
    (finding.count ?? 1) > 1 && ` (and ${counted((finding.count ?? 1) - 1)} more like it)`,
    finding.excerpt !== undefined && make("pre", "", `${finding.excerpt}\n`, make("b", "", caret)),
    finding.excerpt_withheld &&
      make("p", "faint", "The text is withheld, as it may hold masked values."),
    finding.value && make("pre", "", finding.value),
    finding.help && make("p", "faint", `Next: ${finding.help}`),
    finding.rule && make("p", "faint", `Rule: ${finding.rule}`),
  );
}

/** @param {Finding[]} findings */
function findingsView(findings) {
  return [...new Set(findings.map(({ code }) => code))].flatMap((code) => {
    const alike = findings.filter((finding) => finding.code === code);
    const views = alike.map(findingView);
    const others = alike.slice(1).reduce((sum, { count }) => sum + (count ?? 1), 0);
    return views.length > openFindings
      ? [views[0], fold(`${counted(others)} more of ${code}`, views.slice(1))]
      : views;
  });
}

/** @param {Check} check */
function extentOf({ rows, failing_rows: failing }) {
  if (failing === undefined) {
    return "";
  }
  if (!rows || failing > rows) {
    return `${counted(failing)} ${failing === 1 ? "row" : "rows"}`;
  }
  const share = failing > 0 ? ` (${percent(failing / rows)})` : "";
  return `${counted(failing)} of ${counted(rows)} ${rows === 1 ? "row" : "rows"}${share}`;
}

/**
 * @param {Check} check
 * @param {Finding[]} findings
 * @param {boolean} namesTable
 */
function checkView(check, findings, namesTable) {
  const { outcome, text, examples, table, rule, rows, failing_rows: failing } = check;
  const line = make(
    examples.length > 0 ? "summary" : "div",
    "demand",
    make("span", "word", checkWords[outcome]),
    make("span", "", namesTable && table ? `${table}: ${text}` : text),
    make("span", "faint extent", extentOf(check)),
    rows ? meter(failing ? "some" : "", Math.min((failing ?? 0) / rows, 1)) : "",
  );
  line.title = rule;
  // The line has said what they share.
  const views = examples.map((number, index) =>
    findingView({ ...findings[number], ...(index > 0 && { help: undefined, rule: undefined }) }),
  );
  return make(examples.length > 0 ? "details" : "div", `check ${outcome}`, line, ...views);
}

/**
 * @param {Check[]} checks
 * @param {Finding[]} findings
 */
function checksView(checks, findings) {
  const namesTable = new Set(checks.map(({ table }) => table).filter(Boolean)).size > 1;
  return Object.keys(checkWords).flatMap((outcome) => {
    const views = checks
      .filter((check) => check.outcome === outcome)
      .map((check) => checkView(check, findings, namesTable));
    return outcome === "passed" && views.length > openPasses
      ? [fold(`${counted(views.length)} checks passed`, views)]
      : views;
  });
}

/** @param {Entry} entry */
function entryView(entry) {
  const [path, outcome, status, format, size, sha256, ...details] = entry;
  const [findings = [], more = 0, checks = [], drift = []] = details;
  const folded = new Set(checks.flatMap(({ examples }) => examples));
  const hash = make("code", "faint", sha256.slice(0, 12));
  hash.title = sha256;
  const facts = make("span", "faint", [format, size].filter(Boolean).join(", "));
  return make(
    "div",
    `entry ${outcome}`,
    make("div", "line", make("span", "status", status), make("span", "path", path), facts, hash),
    ...findingsView(findings.filter((_, index) => !folded.has(index))),
    ...checksView(checks, findings),
    more > 0 && make("div", "finding faint", `and ${counted(more)} more`),
    ...driftView(drift),
  );
}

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
