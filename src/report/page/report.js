"use strict";
// Everything that comes from the data is set as text, never as HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const charts = [];

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) =>
    a.dataset.value && b.dataset.value
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[header.cellIndex], b.cells[header.cellIndex])));
}

function span(seconds) {
  const whole = Math.round(seconds);
  const parts = [[whole / 86400, "d"], [(whole / 3600) % 24, "h"], [(whole / 60) % 60, "m"], [whole % 60, "s"]];
  return parts.filter(([count]) => count >= 1).map(([count, unit]) => Math.floor(count) + unit).join(" ") || "0s";
}

function when(elapsed) {
  if (data.epoch === null) return span(elapsed);
  return new Date((data.epoch + elapsed) * 1000).toISOString().slice(0, 19).replace("T", " ");
}

// A stored line is the number of its wording, then the figures that fill each # in it.
function line(number) {
  const [wording, ...figures] = data.moments.lines[number].split(" ");
  const whole = data.moments.wordings[wording];
  const cut = whole.lastIndexOf("\n");
  return [whole.slice(0, cut), whole.slice(cut + 1).replace(/#/g, () => figures.shift())];
}

function explain(index) {
  const rows = data.moments.rows;
  const [time, outcome, ...links] = rows.findLast((row) => row[0] < (index + 1) * data.bucket) ?? rows[0];
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
  document.querySelector("#moment h2").textContent = `At ${when(time)} ${line(outcome)[1]}.`;
  const entries = links.map(line).flatMap(([stage, text]) => [element("dt", stage), element("dd", text)]);
  document.querySelector("#moment dl").replaceChildren(...entries);
}

function zoomAll(range) {
  for (const chart of charts) {
    if (chart.scales.x.min !== range.min || chart.scales.x.max !== range.max) chart.setScale("x", range);
  }
}

function shade(chart, shades, origin) {
  const { ctx, bbox } = chart;
  ctx.save();
  ctx.beginPath();
  for (const stretch of shades) {
    const [from, to] = stretch.map((time) => chart.valToPos(origin + time, "x", true));
    const [left, right] = [Math.max(from, bbox.left), Math.min(Math.max(to, from + 2), bbox.left + bbox.width)];
    if (left < right) ctx.rect(left, bbox.top, right - left, bbox.height);
  }
  ctx.fillStyle = "rgb(213 60 30 / 0.3)";
  ctx.fill();
  ctx.restore();
}

// A dashed line for each event in view, with its label where the one before leaves room.
function markEvents(chart, events, origin, colour) {
  const { ctx, bbox } = chart;
  const gap = 4 * devicePixelRatio;
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: devicePixelRatio, textAlign: "left", textBaseline: "top" });
  ctx.font = `${12 * devicePixelRatio}px system-ui, sans-serif`;
  ctx.setLineDash([gap, gap]);
  let nextLine = bbox.left;
  let nextLabel = bbox.left;
  for (const { time, label } of events) {
    const x = chart.valToPos(origin + time, "x", true);
    if (x < nextLine || x > bbox.left + bbox.width) continue;
    nextLine = x + gap;
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    const width = ctx.measureText(label).width;
    const left = x + gap + width <= bbox.left + bbox.width ? x + gap : x - gap - width;
    if (left >= nextLabel) {
      ctx.fillText(label, left, bbox.top);
      nextLabel = left + width + gap;
    }
  }
  ctx.restore();
}

function addChart(panel, holder, times) {
  const theme = (name) => () => getComputedStyle(document.body).getPropertyValue(name);
  const axis = { stroke: theme("--faint"), grid: { stroke: theme("--rule"), width: 1 }, ticks: { show: false } };
  const figure = (value) => (value == null ? "" : value.toLocaleString("en") + (panel.percent ? "%" : ""));
  const [series, columns, bands] = [[{ label: "time", value: (_, at) => (at == null ? "" : when(at - times[0])) }], [times], []];
  const add = (values, options) => {
    columns.push(values.length === 1 ? times.map(() => values[0]) : values);
    series.push({ paths: uPlot.paths.stepped({ align: 1 }), points: { show: false }, value: (_, own) => figure(own), ...options });
  };
  for (const { label, colour, dashed, filled, values, lower } of panel.marks.filter((mark) => mark.values.length)) {
    add(values, { label, stroke: colour, width: lower ? 0 : 1.5, dash: dashed ? [6, 5] : [], fill: filled ? colour + "33" : null });
    if (lower) {
      add(lower, { class: "hidden", width: 0 });
      bands.push({ series: [series.length - 2, series.length - 1], fill: colour + "40" });
    }
  }
  const steps = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400, 172800, 604800, 1209600, 7776000];
  const clock = ["{MMM} {D}", "{HH}:{mm}", "{HH}:{mm}:{ss}"].map((pattern) => uPlot.fmtDate(pattern));
  const utc = (at) => uPlot.tzDate(new Date(at * 1000), "Etc/UTC");
  const tick = (at) => (data.epoch === null ? span(at) : clock[at % 86400 === 0 ? 0 : at % 60 === 0 ? 1 : 2](utc(at)));
  const options = {
    title: panel.title,
    width: holder.clientWidth,
    height: 190,
    padding: [10, 28, 0, 0],
    series,
    bands,
    scales: { x: { time: false }, y: { range: (_, low, high) => [0, Math.max(high, panel.least_top) * 1.06 || 1] } },
    axes: [
      { ...axis, size: 28, space: 80, incrs: steps, values: (_, ticks) => ticks.map(tick) },
      { ...axis, size: 62, values: (_, ticks) => ticks.map(figure) },
    ],
    cursor: { sync: { key: "time" }, y: false, points: { show: false } },
    hooks: {
      drawAxes: [(chart) => shade(chart, panel.shades, times[0])],
      draw: [(chart) => markEvents(chart, panel.events, times[0], theme("color")())],
      setScale: [(chart, key) => key === "x" && zoomAll({ min: chart.scales.x.min, max: chart.scales.x.max })],
      setCursor: [(chart) => data.moments && chart.cursor.idx != null && explain(chart.cursor.idx)],
    },
  };
  charts.push(new uPlot(options, columns, holder));
}

for (const header of document.querySelectorAll("thead th")) header.addEventListener("click", () => sortBy(header));

if (data.panels.length) {
  const holder = document.getElementById("charts");
  const times = Array.from({ length: data.count }, (_, index) => (data.epoch ?? 0) + index * data.bucket);
  document.getElementById("explorer").hidden = false;
  document.getElementById("moment").hidden = !data.moments;
  document.getElementById("hint").append(` Each point is the highest value in ${span(data.bucket)}.`);
  for (const panel of data.panels) addChart(panel, holder, times);
  document.getElementById("reset").addEventListener("click", () => zoomAll({ min: times[0], max: times.at(-1) }));
  addEventListener("resize", () => charts.forEach((chart) => chart.setSize({ width: holder.clientWidth, height: chart.height })));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((chart) => chart.redraw()));
}
