// The samples on their components, coloured by any column, with their names at hand.
const plot = byId("components-plot"), { components, colourings, samples } = data;
const PLANES = [[0, 1], [0, 2], [1, 2]].filter(([, second]) => second < components.length);
const INK = "#1d2733", MUTED = "#5c6773", LEFT = 54, BELOW = 42, EDGE = 14, MOST_NAMED = 600;
let drawn = "";

function scale(values, from, to) {
  const low = Math.min(...values), span = Math.max(...values) - low || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 4)), step = [1, 2, 5, 10].map((each) => each * unit).find((each) => span / each <= 6);
  const first = Math.ceil(low / step), ticks = Array.from({ length: Math.floor((low + span) / step) - first + 1 }, (_, i) => (first + i) * step);
  return { at: (value) => +(from + (0.05 + 0.9 * (value - low) / span) * (to - from)).toFixed(1), ticks };
}

const text = (x, y, content, more = {}) => shape("text", { x, y, ...more }, content);

function legend(keys, width, top) {
  let x = 4, y = top;
  const parts = keys.flatMap(([label, colour, glyph]) => {
    const length = 13 * Boolean(glyph) + (label ? 7.2 * label.length + 12 : 0);
    if (x > 4 && x + length > width) [x, y] = [4, y + 18];
    x += length;
    const swatch = shape("rect", { x: x - length, y: y - 10, width: 11, height: 11, fill: colour });
    return [...glyph ? [swatch] : [], text(x - length + 15 * Boolean(glyph), y, label)];
  });
  return { parts, bottom: y + 8 };
}

function chosen() {
  const colouring = colourings.find((each) => each.name === state.get("colour")) ?? colourings[0];
  return { colouring, plane: PLANES[state.get("plane")] ?? PLANES[0] };
}

function drawing(width) {
  const { colouring, plane } = chosen(), [across, up] = plane.map((place) => components[place]);
  const height = Math.round(Math.max(300, 0.62 * width)), floor = height - BELOW;
  const x = scale(across.scores, LEFT, width - EDGE), y = scale(up.scores, floor, EDGE);
  const radius = Math.max(1.5, Math.min(5, 16 / samples.length ** 0.3)), found = sampleNamed(state.get("find") ?? "");
  const label = (value) => String(+value.toPrecision(6)), middle = { "text-anchor": "middle" };
  const describe = (i) => samples[i] + (colouring ? `: ${colouring.values[i] ?? "missing"}` : "");
  const points = samples.map((_, i) => shape("circle", {
    cx: x.at(across.scores[i]), cy: y.at(up.scores[i]), r: radius, fill: colouring?.palette[colouring.codes[i]] ?? MUTED,
    stroke: MUTED, "stroke-width": samples.length < 500 ? 0.5 : 0,
  }, shape("title", {}, describe(i))));
  const named = [...samples.keys()].filter((i) => i === found || (state.get("names") && samples.length <= MOST_NAMED));
  const names = named.flatMap((i) => {
    const [cx, cy] = [x.at(across.scores[i]), y.at(up.scores[i])], side = cx > 0.7 * width ? -1 : 1;
    const ring = shape("circle", { cx, cy, r: radius + 4, fill: "none", stroke: INK, "stroke-width": 2 });
    const style = { "text-anchor": side > 0 ? "start" : "end", "font-size": i === found ? 13 : 10, "font-weight": i === found ? 700 : 400 };
    return [...i === found ? [ring] : [], text(cx + side * (radius + (i === found ? 7 : 2)), cy + 4, samples[i], style)];
  });
  const { parts, bottom } = legend(colouring?.keys ?? [], width, height + 12);
  return shape("svg", { width, height: bottom, viewBox: `0 0 ${width} ${bottom}`, "font-family": "Arial, sans-serif", "font-size": 12, fill: INK },
    shape("path", { d: `M${LEFT} ${EDGE}V${floor}H${width - EDGE}`, fill: "none", stroke: MUTED }),
    ...x.ticks.map((tick) => text(x.at(tick), floor + 16, label(tick), middle)),
    ...y.ticks.map((tick) => text(LEFT - 5, y.at(tick) + 4, label(tick), { "text-anchor": "end" })),
    text((LEFT + width) / 2, height - 8, across.title, middle),
    text(-floor / 2, 12, up.title, { ...middle, transform: "rotate(-90)" }),
    ...points, ...names, ...parts);
}

function showComponents() {
  const { colouring, plane } = chosen(), wanted = state.get("find") ?? "", width = Math.min(760, plot.clientWidth || 640);
  setField(byId("colour"), colouring?.name ?? "");
  setField(byId("plane"), String(PLANES.indexOf(plane)));
  setField(byId("find"), wanted);
  byId("names").checked = Boolean(state.get("names"));
  const key = JSON.stringify([width, colouring?.name, plane, wanted, state.get("names")]);
  if (key === drawn) return;
  drawn = key;
  plot.replaceChildren(drawing(width));
  byId("pointed").textContent = wanted && sampleNamed(wanted) < 0 ? `No ${data.noun} here has that name.` : `Point at a ${data.noun}, or tap it, to read its name.`;
}

if (plot) {
  byId("colour").append(...colourings.map(({ name }) => new Option(name, name)));
  byId("plane").append(...PLANES.map(([first, second], place) => new Option(`PC${first + 1} and PC${second + 1}`, place)));
  byId("colour").parentNode.hidden = !colourings.length;
  byId("names").parentNode.hidden = samples.length > MOST_NAMED;
  for (const id of ["colour", "plane", "find", "names"]) {
    byId(id).addEventListener("input", ({ target }) => change("components", { [id]: id === "names" ? target.checked : target.value }));
  }
  for (const event of ["pointermove", "pointerdown"]) {
    plot.addEventListener(event, ({ clientX, clientY }) => {
      const box = plot.firstChild.getBoundingClientRect(), points = [...plot.querySelectorAll("circle > title")];
      const away = ({ parentNode: { cx, cy } }) => Math.hypot(box.left + cx.baseVal.value - clientX, box.top + cy.baseVal.value - clientY);
      const nearest = points.reduce((best, each) => away(each) < away(best) ? each : best);
      if (away(nearest) < 20) byId("pointed").textContent = nearest.textContent;
    });
  }
  byId("save-components").addEventListener("click", () => {
    const picture = drawing(504), height = picture.getAttribute("height");
    picture.setAttribute("width", "504pt");
    picture.setAttribute("height", `${height}pt`);
    saveDrawing(picture, "components.svg");
  });
  byId("save-components-table").addEventListener("click", () => {
    const columns = [chosen().colouring ?? []].flat();
    const header = ["sample", ...components.map((_, place) => `PC${place + 1}`), ...columns.map(({ name }) => name)];
    const rows = samples.map((name, i) => [name, ...components.map(({ scores }) => scores[i]), ...columns.map(({ values }) => values[i])]);
    save(asTable([header, ...rows]), "components.tsv");
  });
  addEventListener("resize", showComponents);
  views.push(showComponents);
}
