// The class's table: sorting and searching.

/** The sort and the search, which outlive a visit to a student's page. */
const view = { column: null, sign: 1, search: "" };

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
  const simplify = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize().toLowerCase();
  const words = simplify(view.search).split(/[\s,]+/);
  for (const row of rows) {
    const text = simplify(`${row.cells[0].textContent} ${row.dataset.search}`);
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  byId("shown").value = view.search && shown;
  byId("filtered").textContent = view.search && `Only the ${shown} students who match “${view.search}” are listed.`;
}

/** Only a rubric too wide for the window gets a box to scroll in. */
function fitTable() {
  const box = byId("marks")?.parentElement;
  box?.classList.toggle("overflows", byId("marks").offsetWidth > box.offsetWidth);
}

/** @param {string} text */
function search(text) {
  byId("search").value = view.search = text;
  remember("view", view);
  searchTable();
}

document.addEventListener("arrived", () => {
  if (byId("marks")) byId("search").value = Object.assign(view, recall("view")).search;
});
document.addEventListener("renewed", () => byId("marks") && [fitTable, sortTable, searchTable].forEach((arrange) => arrange()));
addEventListener("resize", fitTable);
document.addEventListener("click", ({ target }) => {
  const heading = target.closest("#marks thead th");
  if (!heading) return;
  view.sign = view.column === heading.cellIndex ? -view.sign : 1;
  view.column = heading.cellIndex;
  remember("view", view);
  sortTable();
});
document.addEventListener("input", ({ target }) => target.id === "search" && search(target.value));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.id === "search") search("");
  if (event.key !== "/" || !byId("search") || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
});
