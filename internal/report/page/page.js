const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const count = (n, one, many) => n.toLocaleString("en") + " " + (n === 1 ? one : many);

// A table that is wider than its box says so, and the keyboard can scroll it.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const box = target.parentElement;
    const cut = box.scrollWidth > box.clientWidth;
    box.classList.toggle("cut", cut);
    if (cut && !target.matches(".matrix:not(.roomy)")) box.tabIndex = 0;
  }
});
for (const table of all(".scroll > table")) widths.observe(table);
addEventListener("resize", () => {
  widths.disconnect();
  for (const table of all(".scroll > table")) widths.observe(table);
});

// Paper has all that is folded away on the screen.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details:not([open])");
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
