// What Assay's pages are built with. Text reaches a page only as text nodes.

/** @param {string} id */
export const data = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");

/**
 * @param {string} tag
 * @param {string} classes
 * @param {...(Node | string | false | undefined)} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  for (const child of children) {
    element.append(child || "");
  }
  return element;
}

/** @param {number | string} count */
export const counted = (count) => Number(count).toLocaleString("en");
