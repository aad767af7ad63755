// The rows, a few at a time, with a filter and sorting.
import { counted, make } from "../../../pages/dom.js";

/** @import {Column} from "./choice.js" */

const cellsAtOnce = 2000;

/**
 * Orders rows by the column, with NULL last.
 * @param {Column} column
 * @param {number} direction 1 or -1
 * @returns {(one: number, other: number) => number}
 */
function orderBy({ role, cells }, direction) {
  const { compare } = new Intl.Collator("en");
  return (one, other) => {
    const [left, right] = [cells[one], cells[other]];
    if (left === null || right === null) {
      return Number(left === null) - Number(right === null);
    }
    const difference = role === "number" && Number(left) - Number(right);
    return direction * (difference || compare(left, right));
  };
}

/** @param {Column[]} columns */
export function tableView(columns) {
  const order = [...columns[0].cells.keys()];
  const rowsAtOnce = Math.min(200, Math.ceil(cellsAtOnce / columns.length));
  let matching = order;
  const body = make("tbody", "");
  const tally = make("p", "faint");
  const more = make("button", "more", "Show more");
  const filter = document.createElement("input");

  /** @param {number} row */
  const rowView = (row) =>
    make(
      "tr",
      "",
      ...columns.map(({ role, cells }) =>
        make(
          "td",
          cells[row] === null ? `${role} null` : role,
          make("div", "", cells[row] ?? "NULL"),
        ),
      ),
    );
  const extend = () => {
    const from = body.childElementCount;
    body.append(...matching.slice(from, from + rowsAtOnce).map(rowView));
    more.hidden = body.childElementCount === matching.length;
    tally.textContent =
      `Showing ${counted(body.childElementCount)} of ${counted(matching.length)}` +
      (filter.value ? ` that match "${filter.value}"` : "");
  };
  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    matching = order.filter((row) =>
      words.every((word) => columns.some(({ cells }) => cells[row]?.toLowerCase().includes(word))),
    );
    body.replaceChildren();
    extend();
  };
  const headings = columns.map((column) => {
    const heading = make("th", column.role, make("button", "", column.name));
    heading.addEventListener("click", () => {
      const isAscending = heading.ariaSort !== "ascending";
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = isAscending ? "ascending" : "descending";
      order.sort(orderBy(column, isAscending ? 1 : -1));
      show();
    });
    return heading;
  });

  filter.type = "search";
  filter.placeholder = filter.ariaLabel = "Filter the table";
  filter.addEventListener("input", show);
  more.addEventListener("click", extend);
  show();
  const table = make("table", "", make("thead", "", make("tr", "", ...headings)), body);
  return make("section", "", filter, tally, make("div", "card rows", table), more);
}
