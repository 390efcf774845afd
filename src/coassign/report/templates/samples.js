// The table of samples: search, filters and order.
const table = byId("sample-table"), body = table.tBodies[0], headers = [...table.tHead.rows[0].cells];
const rows = [...body.rows];
const texts = new Map(rows.map((row) => [
  row, [...row.cells].filter((cell) => !("value" in cell.dataset)).map((cell) => cell.textContent.trim().toLowerCase()),
]));
const FIRST = 5, STEP = 300, PRINTED = 40;
let order = rows, sortedBy = "", printing = false;

function sorted(column, sign) {
  const keys = new Map(rows.map((row) => [row, row.cells[column].dataset.value ?? row.cells[column].textContent.trim()]));
  const numeric = [...keys.values()].every((key) => Number.isFinite(Number(key)));
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  // What is undefined is neither small nor large, so it comes last either way.
  return [...rows].sort((a, b) => !keys.get(a) - !keys.get(b) || sign * compare(keys.get(a), keys.get(b)));
}

function sortRows() {
  const wanted = printing ? "" : state.get("sort") ?? "", column = Math.abs(wanted) - 1;
  if (wanted === sortedBy) return;
  sortedBy = wanted;
  order = headers[column] ? sorted(column, Math.sign(wanted)) : rows;
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[column]?.setAttribute("aria-sort", wanted > 0 ? "ascending" : "descending");
  for (const row of order) body.append(row);
}

const limit = () => Number(state.get("rows")) || FIRST;

views.push(function showRows() {
  const [typed, cluster, firmness] = ["q", "cluster", "firmness"].map((key) => state.get(key) ?? "");
  setField(byId("search"), typed);
  setField(byId("only-cluster"), cluster);
  if (byId("only-firmness")) setField(byId("only-firmness"), firmness);
  sortRows();
  // A name is found whatever the filters, and paper gets the same rows whatever was asked for.
  const wanted = printing ? "" : typed.trim().toLowerCase();
  const isName = rows.some((row) => texts.get(row)[0] === wanted);
  const isFiltered = !printing && !(wanted && rows.some((row) => texts.get(row)[0].includes(wanted)));
  const most = !printing ? limit() : rows.length <= STEP ? STEP : PRINTED;
  let found = 0;
  for (const row of order) {
    const fits = (isName ? texts.get(row)[0] === wanted : texts.get(row).some((text) => text.includes(wanted)))
      && (!isFiltered || (!cluster || row.dataset.cluster === cluster) && (!firmness || row.dataset.firmness === firmness));
    const hidden = !fits || ++found > most;
    if (row.hidden !== hidden) row.hidden = hidden;
  }
  const noun = `${wanted || (isFiltered && (cluster || firmness)) ? "matching " : ""}${data.noun}${found === 1 ? "" : "s"}`;
  byId("shown").textContent = found ? `Showing ${whole(Math.min(found, most))} of ${whole(found)} ${noun}.` : `No ${data.noun} matches.`;
  byId("more").hidden = found <= most;
  byId("more").textContent = found - most > STEP ? `Show ${STEP} more` : "Show all";
});

for (const [id, key] of [["search", "q"], ["only-cluster", "cluster"], ["only-firmness", "firmness"]]) {
  byId(id)?.addEventListener("input", ({ target }) => change("samples", { [key]: target.value }));
}
byId("more").addEventListener("click", () => change("samples", { rows: limit() + STEP }));
for (const [column, header] of headers.entries()) {
  header.addEventListener("click", () => change("samples", { sort: sortedBy === `${column + 1}` ? -column - 1 : column + 1 }));
}
// On paper the list is long and cannot be searched, so it goes from the story to the appendix.
const list = byId("samples"), home = new Comment();
list.before(home);
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    printing = event === "beforeprint";
    if (printing) byId("firmness").append(list);
    else home.after(list);
    for (const view of views) view();
  });
}
