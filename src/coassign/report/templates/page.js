// Saving figures, signs that a table scrolls, printing and copying. The page reads without them.
document.body.classList.add("live");
const byId = (id) => document.getElementById(id);
const whole = (value) => value.toLocaleString("en");

async function inflate(text) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function save(content, name) {
  const type = name.endsWith(".svg") ? "image/svg+xml" : "text/tab-separated-values";
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// As coassign's own tables are written.
const asTable = (rows) => rows.map((row) => row.map((cell) => cell === null || cell !== cell ? "NA"
  : /[\t\r\n"'#]|^NA$/.test(cell) ? `"${String(cell).replaceAll('"', '""')}"` : cell).join("\t") + "\n").join("");

function shape(name, attributes, ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...content);
  return element;
}

function saveDrawing(drawing, name) {
  save(new XMLSerializer().serializeToString(drawing), name);
}

for (const button of document.querySelectorAll("button[data-figure]")) {
  const { figure, kind } = button.dataset;
  button.addEventListener("click", async () =>
    save(await inflate(JSON.parse(byId("downloads").textContent)[figure][kind]), `${figure}.${kind}`));
}

// While a wide picture scrolls, a strip with its rows' names stays at the left.
function pinRowNames(panels, overflows) {
  panels.querySelector(".row-names")?.remove();
  if (!overflows) return;
  const picture = panels.querySelector("img"), [across, below] = panels.dataset.rowNames.split(" ");
  const strip = Object.assign(document.createElement("div"), { className: "row-names screen" });
  Object.assign(strip.style, {
    width: `${across * picture.width}px`,
    height: `${(1 - below) * picture.height}px`,
    background: `url("${picture.src}") top left / ${picture.width}px`,
  });
  panels.append(strip);
}

const watcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const box = target.closest(".scroll"), overflows = box.scrollWidth > box.clientWidth + 1;
    box.classList.toggle("overflows", overflows);
    if (overflows) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
    if (target.dataset.rowNames) pinRowNames(target, overflows);
  }
});

for (const each of document.querySelectorAll(".scroll, .scroll > *")) watcher.observe(each);

// Paper cannot be unfolded, so all but what only works on a screen is opened for it.
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("details:not(.screen, [open])")];
  for (const fold of opened) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of opened) fold.open = false;
});

byId("copy").addEventListener("click", async ({ target }) => {
  const text = byId("methods-text");
  try {
    await navigator.clipboard.writeText(text.innerText);
    target.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(text);
    target.textContent = "Selected: now copy it";
  }
});
