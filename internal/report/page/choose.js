// The facts of one cell of the matrix, or of one node.
let chosen;

function dismiss() {
  chosen?.classList.remove("chosen");
  chosen = null;
  byId("detail").hidden = true;
}

// A grid keeps its place, as its one stop for the Tab key, while the facts are dismissed or the focus is elsewhere.
function makeGrid(grid, items, { facts, neighbour, margins }) {
  let place;

  function choose(item) {
    dismiss();
    (place ?? grid).removeAttribute("tabindex");
    place = item;
    chosen = item;
    byId("detail").textContent = facts(item);
    byId("detail").hidden = false;
    item.classList.add("chosen");
    item.tabIndex = 0;
    item.focus({ preventScroll: true });
    // The facts, and whatever stays in place, must not cover the item.
    item.style.scrollMarginBottom = byId("detail").offsetHeight + 24 + "px";
    Object.assign(item.style, margins(item));
    item.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const hasPlace = () => place?.checkVisibility();
  grid.tabIndex = 0;
  grid.addEventListener("click", (event) => event.target.closest(items) && choose(event.target.closest(items)));
  grid.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [0, 0] }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = hasPlace() ? (neighbour(place, ...step) ?? place) : all(items, grid).find((item) => item.checkVisibility());
    if (to) choose(to);
  });
  addEventListener("searched", () => {
    if (hasPlace()) grid.removeAttribute("tabindex");
    else grid.tabIndex = 0;
    if (chosen && !chosen.checkVisibility()) dismiss();
  });
}

const matrix = document.querySelector(".matrix:not(.roomy)");
if (matrix) {
  makeGrid(matrix, "[data-d]", {
    facts: (cell) => `${cell.parentElement.querySelector(".name").textContent} on ${matrix.tHead.rows[0].cells[cell.cellIndex].textContent}: ${details[cell.dataset.d]}`,
    neighbour(cell, down, right) {
      const shown = all("tr:not([hidden]):has([data-d])", matrix);
      const to = shown[shown.indexOf(cell.parentElement) + down]?.cells[cell.cellIndex + right];
      return to?.dataset.d ? to : null;
    },
    margins: (cell) => ({ scrollMarginTop: matrix.tHead.offsetHeight + 56 + "px", scrollMarginLeft: cell.parentElement.cells[0].offsetWidth + "px" }),
  });
}

const tiles = all(".picture .tile");
if (tiles.length) {
  makeGrid(document.querySelector(".picture"), ".tile", {
    facts: (tile) => nodes[tile.dataset.n].join(": "),
    // Up and down go to the nearest tile of the line before or after, which may be another zone's or group's.
    neighbour(tile, down, right) {
      const shown = tiles.filter((other) => !other.hidden);
      const at = shown.indexOf(tile);
      if (!down) return shown[at + right];
      const ahead = down > 0 ? shown.slice(at) : shown.slice(0, at).reverse();
      const start = ahead.find((other) => other.parentElement !== tile.parentElement || other.offsetTop !== tile.offsetTop);
      if (!start) return null;
      const line = [...start.parentElement.children].filter((other) => !other.hidden && other.offsetTop === start.offsetTop);
      const away = (other) => Math.abs(other.offsetLeft - tile.offsetLeft);
      return line.reduce((a, b) => (away(b) < away(a) ? b : a));
    },
    margins: () => ({ scrollMarginTop: "64px" }),
  });
}

addEventListener("click", (event) => event.target.closest("#detail, #filter, .chosen") || dismiss());
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
