// A click on a column's heading sorts the table by it.

function compare(first, second) {
  if (first.dataset.value && second.dataset.value) return first.dataset.value - second.dataset.value;
  return first.textContent.localeCompare(second.textContent, "en", { numeric: true });
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const cell = (row) => row.cells[header.cellIndex];
  body.append(...[...body.rows].sort((first, second) => sign * compare(cell(first), cell(second))));
}

export function makeTablesSortable() {
  for (const header of document.querySelectorAll("thead th")) header.addEventListener("click", () => sortBy(header));
}
