// Any solution's C and E, drawn from the counts that blocks.py packed.
const maps = [...document.querySelectorAll(".map")];
const size = data.samples.length;
const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
let shown = null, shownPlace = -1, answersRuns = null;
let cell = [0, 0];

async function unpack({ rows, runs, data: text }) {
  const bytes = await inflate(text);
  const count = bytes.length / 4;
  const numbers = new Uint32Array(count).map((_, i) =>
    bytes[i] | bytes[count + i] << 8 | bytes[2 * count + i] << 16 | bytes[3 * count + i] << 24);
  const start = size + rows + 1, cells = rows * (rows + 1) / 2, exact = rows === size;
  return {
    rows, runs, exact,
    members: (row) => numbers.subarray(numbers[size + row], numbers[size + row + 1]),
    at(row, column) {
      const i = Math.min(row, column), j = Math.max(row, column);
      const place = start + i * rows - i * (i + 1) / 2 + j;
      const first = numbers[place], second = numbers[place + cells];
      return exact ? { C: first / second, E: second, together: first } : { C: first / 1000, E: second / 10 };
    },
  };
}

function shades(stops) {
  const colours = stops.map(rgb);
  return Array.from({ length: 256 }, (_, level) => {
    const place = level / 255 * (stops.length - 1), low = Math.min(Math.floor(place), stops.length - 2);
    return colours[low].map((value, i) => value + (colours[low + 1][i] - value) * (place - low));
  });
}

function drawCells(canvas, name, blocks) {
  const { rows } = blocks, scale = shades(data.colours[name]), missing = rgb(data.colours.undefined);
  const most = name === "C" ? 1 : blocks.runs, image = new ImageData(rows, rows), thin = [];
  image.data.fill(255);
  for (let i = 0; i < rows * rows; i++) {
    const value = blocks.at(Math.floor(i / rows), i % rows);
    image.data.set(value.E ? scale[Math.round(255 * value[name] / most)] : missing, 4 * i);
    if (value.E && value.E < data.fewRuns) thin.push(i);
  }
  // A dot in a cell needs several pixels for each.
  const zoom = thin.length ? Math.max(3, Math.floor(900 / rows)) : 1;
  const plain = Object.assign(document.createElement("canvas"), { width: rows, height: rows });
  plain.getContext("2d").putImageData(image, 0, 0);
  canvas.width = canvas.height = rows * zoom;
  canvas.classList.toggle("fine", zoom > 1);
  const pen = canvas.getContext("2d"), inset = Math.floor((zoom - Math.min(zoom / 4, 9)) / 2), dot = zoom - 2 * inset;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(plain, 0, 0, canvas.width, canvas.height);
  pen.fillStyle = data.colours.thin;
  for (const i of thin) pen.fillRect(i % rows * zoom + inset, Math.floor(i / rows) * zoom + inset, dot, dot);
}

function drawTrack(canvas, blocks) {
  const { codes, palette } = data.tracks[canvas.dataset.track];
  Object.assign(canvas, { width: blocks.rows, height: 14 });
  const pen = canvas.getContext("2d");
  for (let row = 0; row < blocks.rows; row++) {
    const stack = blocks.members(row).map((sample) => codes[sample]).sort();
    for (let y = 0; y < canvas.height; y++) {
      pen.fillStyle = palette[stack[Math.floor((y + 0.5) / canvas.height * stack.length)]];
      pen.fillRect(row, y, 1, 1);
    }
  }
}

function drawOwnClusters(bar, sizes, labels, blocks) {
  let row = 0;
  bar.replaceChildren(...sizes.map((left, cluster) => {
    const first = row, part = document.createElement("span");
    while (left > 0) left -= blocks.members(row++).length;
    part.style.width = `${100 * (row - first) / blocks.rows}%`;
    // A number that is cut off would read as another.
    part.title = labels[cluster] ?? cluster + 1;
    if ((row - first) / blocks.rows * (bar.clientWidth || 300) >= 6 * part.title.length) part.textContent = part.title;
    return part;
  }));
}

// Only 0 reads as 0, and only 1 as 1.
function share(value) {
  let digits = 3;
  while (value % 1 && Number(value.toFixed(digits)) % 1 === 0) digits++;
  return value % 1 ? value.toFixed(digits) : String(value);
}

function inWords({ C, E, together }) {
  if (!E) return "C is undefined, E = 0 (never eligible together)";
  if (together === undefined) return `mean C = ${share(C)}, mean E = ${whole(E)}`;
  return `C = ${share(C)}, E = ${whole(E)} (together in ${whole(together)} of those runs)`;
}

function readOut(row, column) {
  if (!shown) return;
  cell = [row, column].map((place) => Math.max(0, Math.min(shown.rows - 1, place)));
  const [first, second] = cell.map((place) => {
    const members = shown.members(place), name = data.samples[members[0]];
    return members.length > 1 ? `${members.length} ${data.noun}s (${name} … ${data.samples[members.at(-1)]})` : name;
  });
  byId("readout").textContent = `${first} and ${second}: ${inWords(shown.at(...cell))}`;
  byId("readout").className = "pointed";
  const [top, left, side] = [...cell, 1].map((place) => `${100 * place / shown.rows}%`);
  for (const cursor of document.querySelectorAll(".cursor")) {
    cursor.hidden = false;
    Object.assign(cursor.style, { top, left, width: side, height: side });
  }
}

// An address that names no solution of this report gets the answer, and the controls say so.
function chosenPlace() {
  const method = state.get("method") ?? data.solutions[data.first].method, k = Number(state.get("k") ?? data.solutions[data.first].k);
  const own = [...data.solutions.keys()].filter((place) => data.solutions[place].method === method);
  return own.find((place) => data.solutions[place].k === k) ?? own[0] ?? data.first;
}

async function lookUpPair() {
  const asked = () => JSON.stringify([shownPlace, state.get("a"), state.get("b")]), question = asked();
  const typed = ["a", "b"].map((key) => state.get(key) ?? ""), pair = typed.map(sampleNamed);
  const rowOf = (sample) => Array.from({ length: shown.rows }, (_, row) => row).find((row) => shown.members(row).includes(sample));
  let answer = "";
  if (shown && typed.every(Boolean)) {
    const names = pair.map((sample) => data.samples[sample]).join(" and ");
    if (pair.includes(-1)) answer = `No ${data.noun} here is called ${typed[pair.indexOf(-1)]}.`;
    else if (shown.exact) answer = `${names}: ${inWords(shown.at(...pair.map(rowOf)))}`;
    else if (shownPlace !== data.first || !data.runs) answer = `For this solution the page holds only means over many pairs. That of ${names} is in a cell with ${inWords(shown.at(...pair.map(rowOf)))}. coassign.load gives its own values.`;
    else {
      const labels = new Int8Array((await (answersRuns ??= inflate(data.runs))).buffer);
      let E = 0, together = 0;
      for (let start = 0; start < labels.length; start += size) {
        const [first, second] = pair.map((sample) => labels[start + sample]);
        if (first >= 0 && second >= 0) [E, together] = [E + 1, together + (first === second)];
      }
      answer = `${names}: ${inWords({ C: together / E, E, together })}`;
    }
  }
  if (question === asked()) byId("pair-values").textContent = answer;
}

async function show(place) {
  const solution = data.solutions[place];
  // Nothing of the last solution stays in sight under the new one's name.
  byId("explorer").setAttribute("aria-busy", true);
  [shown, shownPlace] = [null, place];
  const blocks = solution.blocks && await unpack(solution.blocks);
  if (place !== shownPlace) return;
  byId("about-solution").replaceChildren(document.querySelectorAll("template.solution")[place].content.cloneNode(true));
  byId("maps").hidden = !blocks;
  shown = blocks;
  for (const map of blocks ? maps : []) {
    drawCells(map.querySelector(".cells canvas"), map.dataset.shows, blocks);
    for (const canvas of map.querySelectorAll(".track")) drawTrack(canvas, blocks);
    drawOwnClusters(map.querySelector(".own"), solution.sizes, place === data.first ? data.labels : [], blocks);
    map.querySelector(".cursor").hidden = true;
    if (map.dataset.shows === "E") map.querySelector(".scale").lastChild.textContent = whole(blocks.runs);
  }
  byId("binning").textContent = !blocks || blocks.exact ? "" : `The ${whole(size)} ${data.noun}s are averaged in ${blocks.rows} rows, `
    + "so a cell is a mean over many pairs, and a single undefined or thinly supported pair does not show.";
  byId("readout").textContent = `Point at a cell, or tap it, to read its ${data.noun}s, C and E.`;
  byId("readout").className = "";
  await lookUpPair();
  byId("explorer").setAttribute("aria-busy", false);
}

views.push(() => {
  const place = chosenPlace(), { method, k } = data.solutions[place];
  setField(byId("method"), method);
  if (place !== shownPlace) {
    byId("k").replaceChildren(...data.solutions.flatMap((each) => each.method === method ? [new Option(each.k, each.k)] : []));
    show(place);
  } else if (shown) lookUpPair();
  setField(byId("k"), String(k));
  for (const key of ["a", "b"]) setField(byId(`pair-${key}`), state.get(key) ?? "");
});

byId("method").append(...[...new Set(data.solutions.map((each) => each.method))].map((name) => new Option(name, name)));
for (const id of ["method", "k"]) {
  byId(id).addEventListener("change", () => change("explorer", { method: byId("method").value, k: byId("k").value }));
}
for (const key of ["a", "b"]) byId(`pair-${key}`).addEventListener("input", ({ target }) => change("explorer", { [key]: target.value }));

byId("save-maps").addEventListener("click", () => {
  const { method, k } = data.solutions[shownPlace], SIDE = 240;
  const parts = maps.flatMap((map, place) => {
    const x = 8 + place * (SIDE + 8), name = map.dataset.shows, href = map.querySelector(".cells canvas").toDataURL();
    const scale = `${map.querySelector(".title").textContent}, from 0 (white) to ${name === "C" ? 1 : whole(shown.runs)}`;
    return [shape("text", { x, y: 28 }, scale), shape("image", { x, y: 34, width: SIDE, height: SIDE, href, style: "image-rendering: pixelated" })];
  });
  const frame = { width: "504pt", height: "282pt", viewBox: "0 0 504 282", "font-family": "Arial, sans-serif", "font-size": 7 };
  saveDrawing(shape("svg", frame, shape("text", { x: 8, y: 13, "font-size": 9 }, `${method}, k = ${k}`), ...parts), `consensus.k${k}.svg`);
});
byId("save-maps-table").addEventListener("click", () => {
  const rows = [...Array(shown.rows).keys()], names = rows.map((row) => {
    const members = shown.members(row);
    return data.samples[members[0]] + (members.length > 1 ? ` and ${members.length - 1} more` : "");
  });
  const cells = ["C", "E"].flatMap((name) => rows.map((row) => [name, names[row], ...rows.map((column) => {
    const values = shown.at(row, column);
    return name === "C" && !values.E ? null : values[name];
  })]));
  save(asTable([["matrix", "row", ...names], ...cells]), `consensus.k${data.solutions[shownPlace].k}.tsv`);
});

for (const canvas of document.querySelectorAll(".cells canvas")) {
  const point = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect(), rows = shown?.rows;
    readOut(Math.floor((clientY - box.top) / box.height * rows), Math.floor((clientX - box.left) / box.width * rows));
  };
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    readOut(cell[0] + step[0], cell[1] + step[1]);
  });
}
