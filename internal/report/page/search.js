// The search. A row either points into the index, or is named by its first cell.
const rows = all("[data-entry]");
const withRow = new Set(rows.map((row) => row.dataset.entry));
const mostFound = 50;
const podsOf = (entry) => entry.pods.map((pod) => (pod.includes("/") ? pod : entry.workload + pod));

// find says which entries, rows and nodes have a text that passes a test.
function find(test) {
  const entries = index.map((entry) => test(entry.workload) || test(entry.outcome) || podsOf(entry).some(test));
  const named = rows.filter((row) => !row.dataset.entry && test(row.cells[0].textContent));
  const onNodes = nodes.map(([name]) => test(name));
  return { test, entries, named: new Set(named), onNodes, count: [...entries, ...onNodes].filter(Boolean).length + named.length };
}

// A whole name shows only what has that name, unless the reader widens the search.
function search(typed, widened) {
  const wanted = typed.trim().toLowerCase();
  const partial = find((text) => text.toLowerCase().includes(wanted));
  const exact = find((text) => text.toLowerCase() === wanted || text.toLowerCase().endsWith("/" + wanted));
  const hits = wanted && exact.count && !widened ? exact : partial;

  for (const row of rows) row.hidden = !(row.dataset.entry ? hits.entries[row.dataset.entry] : hits.named.has(row));
  for (const tile of tiles) tile.hidden = !hits.onNodes[tile.dataset.n];
  for (const part of all("main section, .picture article")) part.hidden = wanted !== "" && !part.querySelector(":is([data-entry], [data-n]):not([hidden])");
  listOthers(wanted ? index.filter((_, i) => hits.entries[i] && !withRow.has(String(i))) : [], hits.test);

  byId("matches").textContent = !wanted ? "" : hits.count ? count(hits.count, "match", "matches") : "Nothing matches “" + typed.trim() + "”.";
  byId("widen").hidden = hits.count === partial.count;
  byId("widen").textContent = "Show " + count(partial.count - hits.count, "partial match", "partial matches");
  document.body.classList.toggle("searching", wanted !== "");
  dispatchEvent(new Event("searched"));
}

// listOthers is for the entries that have no row.
function listOthers(others, test) {
  const lines = others.slice(0, mostFound).map((entry) => {
    const pods = podsOf(entry);
    const named = pods.filter(test);
    const size = pods.length ? count(pods.length, "pod ", "pods ") : "";
    const among = named.length === 1 && pods.length > 1 ? " (" + named[0] + " among them)" : "";
    return (pods.length === 1 ? pods[0] : entry.workload) + ": " + size + entry.outcome + among + (entry.detail ? "; " + entry.detail : "");
  });
  if (others.length > mostFound) lines.push("Not shown: " + count(others.length - mostFound, "more match", "more matches") + ".");
  byId("found").hidden = !others.length;
  byId("found").lastElementChild.replaceChildren(...lines.map((line) => Object.assign(document.createElement("li"), { textContent: line })));
}

// The history's entry holds the search, so that Back restores the box and the list together.
function restore() {
  const { typed = "", widened = false } = history.state ?? {};
  byId("filter").value = typed;
  if (typed || document.body.classList.contains("searching")) search(typed, widened);
}

function remember(widened) {
  history.replaceState({ typed: byId("filter").value, widened }, "");
  search(byId("filter").value, widened);
}

if (byId("filter")) {
  byId("filter").addEventListener("input", () => remember(false));
  byId("widen").addEventListener("click", () => {
    remember(true);
    byId("filter").focus();
  });
  for (const event of ["pageshow", "popstate", "afterprint"]) addEventListener(event, restore);
  addEventListener("beforeprint", () => search(""));
}
