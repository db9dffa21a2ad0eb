import { here, remember } from "../address.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { region } from "../live.js";
import { icon } from "./icons.js";
import { empty } from "./states.js";
import { button, muted } from "./widgets.js";

export const pageSize = 50;

/**
 * Draws rows under {title, cell, kind, sort} columns. A kind is "number", which is
 * aligned right, or "extra", which narrow windows leave out, or both with a dot between.
 */
export function table(columns, rows, { sort, onSort } = {}) {
  function head({ title, kind = "text", sort: by }) {
    if (by === undefined || !onSort) return h(`th.${kind}`, { scope: "col" }, title);
    const order = by === sort && (by ? "descending" : "ascending");
    return h(`th.${kind}`, { scope: "col", "aria-sort": order }, h("button", { onclick: () => onSort(by) }, title, order && icon(by ? "down" : "up")));
  }
  const line = (row) => h("tr", columns.map(({ cell, kind = "text" }) => h(`td.${kind}`, cell(row))));
  return h("div.scroller", h("table", h("thead", h("tr", columns.map(head))), h("tbody", rows.map(line))));
}

export function pager({ Rows, Skip, Total }, onSkip) {
  const step = (text, skip, possible) => Object.assign(button(text, () => onSkip(skip)), { disabled: !possible });
  return Total > Rows.length && h(
    "footer.pager",
    muted(`${count(Skip + 1)}–${count(Skip + Rows.length)} of ${count(Total)}`),
    h("div.actions", step("Previous", Math.max(Skip - pageSize, 0), Skip > 0), step("Next", Skip + pageSize, Skip + Rows.length < Total)),
  );
}

/**
 * Shows a live table that the broker filters, sorts and pages, and keeps those choices in
 * the address. load(listing) gives a page, and none() what stands for an empty list.
 */
export function list(signal, { title, noun, load, columns, none, actions, every }) {
  const { filter = "", sort = "", skip = "" } = here().parameters;
  const listing = { filter, sort, skip };
  let typing;
  function change(changes) {
    if (signal.aborted) return;
    remember(Object.assign(listing, { skip: "" }, changes));
    body.refresh();
  }
  function render(page) {
    if (page.Total === 0) return listing.filter ? empty("search", `No ${noun} match`, `None has “${listing.filter}” in its name.`) : none();
    return h("div", table(columns, page.Rows, { sort: listing.sort, onSort: (sort) => change({ sort }) }), pager(page, (skip) => change({ skip: skip || "" })));
  }
  function oninput({ target }) {
    clearTimeout(typing);
    typing = setTimeout(() => change({ filter: target.value.trim() }), 150);
  }
  const body = region(signal, () => load({ ...listing, limit: pageSize }), render, every);
  const label = `Filter ${noun}`;
  const search = h("input", { type: "search", value: filter, placeholder: label, "aria-label": label, spellcheck: "false", oninput });
  return h("section.card", h("header", title && h("h2", title), h("div.search", icon("search"), search), actions && h("div.actions", actions)), body);
}
