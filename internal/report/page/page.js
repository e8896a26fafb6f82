const table = document.querySelector(".matrix");
const rows = [...table.tBodies[0].rows];

document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
});

function choose(cell) {
  if (!cell?.dataset.d) return;
  const workload = cell.parentElement.querySelector(".name").textContent;
  const group = table.tHead.rows[0].cells[cell.cellIndex].textContent;
  document.getElementById("detail").textContent = workload + " on " + group + ": " + details[cell.dataset.d];
  cell.tabIndex = -1;
  cell.focus();
}

table.tabIndex = 0;
table.addEventListener("click", (event) => choose(event.target.closest("td")));
table.addEventListener("keydown", (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  const shown = rows.filter((row) => !row.hidden && row.cells[1].dataset.d);
  const from = event.target.closest("td");
  choose(from ? shown[shown.indexOf(from.parentElement) + step[0]]?.cells[from.cellIndex + step[1]] : shown[0]?.cells[1]);
});
