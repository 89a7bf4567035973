// Builds elements. A string only ever becomes a text node, so no result can become markup.

/** @typedef {Node | string | null | false | Child[]} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => Element} */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(tone: string, text: string) => HTMLElement} */
const toned = (tone, text) => html("span", { class: tone }, text);

/** @type {(text: string) => HTMLElement} */
const note = (text) => html("p", { class: "faint" }, text);

/** @type {(headings: Child[], rows: Child[][]) => HTMLElement} */
function table(headings, rows) {
  /** @type {(content: Child) => HTMLElement} */
  const cell = (content) =>
    html("td", {}, html("span", typeof content === "string" ? { title: content } : {}, content));
  const head = html(
    "tr",
    {},
    headings.map((each) => html("th", {}, each)),
  );
  const body = rows.map((row) => html("tr", {}, row.map(cell)));
  return html(
    "div",
    { class: "wide" },
    html("table", {}, html("thead", {}, head), html("tbody", {}, body)),
  );
}

/**
 * Its content is built when it is first opened.
 * @type {(summary: Child, content: () => Child, open?: boolean) => HTMLElement}
 */
function folded(summary, content, open = false) {
  const details = html("details", open ? { open: "" } : {}, html("summary", {}, summary));
  if (open) return fill(details, {}, [content()]);
  details.addEventListener("toggle", () => fill(details, {}, [content()]), { once: true });
  return details;
}

/**
 * Only 0 and 1 themselves round to 0% and 100%.
 * @type {(rate: number | null) => string}
 */
function percent(rate) {
  if (rate === null) return "-";
  const rounded = Math.round(100 * rate);
  return `${rate > 0 && rate < 1 ? Math.min(99, Math.max(1, rounded)) : rounded}%`;
}
