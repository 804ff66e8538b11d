// The class's table: sorting and searching. Students' text only ever becomes text nodes.
"use strict";

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/** The sort and the search, which outlive a visit to a student's page. */
const view = { column: null, sign: 1, search: "" };
const VIEW_KEY = `retake ${location.pathname.replace(/index\.html$/, "")}`;

function keepView() {
  history.replaceState(view, "");
  try {
    sessionStorage.setItem(VIEW_KEY, JSON.stringify(view));
  } catch {
    // Where storage is off, Back still has the state.
  }
}

function restoreView() {
  try {
    Object.assign(view, JSON.parse(sessionStorage.getItem(VIEW_KEY)));
  } catch {
    Object.assign(view, history.state);
  }
}

function sortTable() {
  const table = byId("marks");
  const headings = [...table.tHead.rows[0].cells];
  const heading = headings[view.column];
  if (!heading) return;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
  const number = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = heading.classList.contains("number") ? (a, b) => number(a) - number(b) : collator.compare;
  const keyed = [...table.tBodies[0].rows].map((row) => [row.cells[view.column].textContent.trim(), row]);
  table.tBodies[0].append(...keyed.sort((a, b) => view.sign * compare(a[0], b[0])).map(([, row]) => row));
}

function searchTable() {
  const rows = [...byId("marks").tBodies[0].rows];
  const simplify = (text) => text.normalize().toLowerCase();
  const words = simplify(view.search).split(/\s+/);
  for (const row of rows) {
    const text = simplify(`${row.cells[0].textContent} ${row.dataset.search}`);
    row.hidden = !words.every((word) => text.includes(word));
  }
  byId("shown").value = view.search ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
}

/** Only a rubric too wide for the window gets a box to scroll in. */
function fitTable() {
  const box = byId("marks").parentElement;
  box.classList.toggle("overflows", byId("marks").offsetWidth > box.offsetWidth);
}

function arrangeTable() {
  fitTable();
  sortTable();
  searchTable();
}

function setUpTable() {
  restoreView();
  byId("search").value = view.search;
  arrangeTable();
  document.addEventListener("renewed", arrangeTable);
  addEventListener("resize", fitTable);
  document.addEventListener("click", ({ target }) => {
    const heading = target.closest("#marks thead th");
    if (!heading) return;
    view.sign = view.column === heading.cellIndex ? -view.sign : 1;
    view.column = heading.cellIndex;
    keepView();
    sortTable();
  });
  byId("search").addEventListener("input", ({ target }) => {
    view.search = target.value;
    keepView();
    searchTable();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    byId("search").focus();
  });
  const openLinkedGroup = () => document.querySelector("details:target")?.setAttribute("open", "");
  addEventListener("hashchange", openLinkedGroup);
  addEventListener("load", openLinkedGroup);
}

if (byId("marks")) setUpTable();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
