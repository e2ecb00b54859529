// Draws a sweep's configurations as points of cost against risk.

const SCATTER_MARGIN = { left: 58, right: 16, top: 28, bottom: 40 };
// Keeps the points at either end of an axis off its edge.
const SCATTER_INSET = 10;

function svgElement(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// At most about `count` round numbers from `low` to `high`.
function roundTicks(low, high, count) {
  if (low === high) return [low];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) ticks.push(index * step);
  return ticks;
}

// Zero, and the powers of ten that are far enough above it to have a label.
function shareTicks(knee, high) {
  const ticks = [0];
  for (let power = Math.ceil(Math.log10(knee / 2)); 10 ** power <= high; power++) ticks.push(10 ** power);
  return ticks.length > 2 ? ticks : roundTicks(0, high, 4);
}

function linearScale(low, high, from, to) {
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0);
}

function scatterScales(sweep, box) {
  const all = [...sweep.points, sweep.today];
  const cheapest = Math.min(sweep.points[0].cost, sweep.today.cost);
  const dearest = Math.max(sweep.points.at(-1).cost, sweep.today.cost);
  const riskiest = all.reduce((most, point) => Math.max(most, point.risk), 0);
  const isShare = sweep.knee !== null;
  const bend = (risk) => (isShare ? Math.log1p(risk / sweep.knee) : risk);
  const bentY = linearScale(0, bend(riskiest), box.bottom - SCATTER_INSET, box.top + SCATTER_INSET);
  return {
    x: linearScale(cheapest, dearest, box.left + SCATTER_INSET, box.right - SCATTER_INSET),
    y: (risk) => bentY(bend(risk)),
    costTicks: roundTicks(cheapest, dearest, (box.right - box.left) / 70),
    riskTicks: isShare ? shareTicks(sweep.knee, riskiest) : roundTicks(0, riskiest, 6),
    riskiest,
  };
}

function scatterAxes(sweep, box, { x, y, costTicks, riskTicks, riskiest }) {
  const label = (value, style) => value.toLocaleString("en", { style, maximumSignificantDigits: 6 });
  const across = (risk) => ({ x1: box.left, x2: box.right, y1: y(risk), y2: y(risk) });
  const nodes = [
    svgElement("text", { x: 0, y: 18 }, sweep.risk_name),
    svgElement("text", { x: (box.left + box.right) / 2, y: box.bottom + 34, "text-anchor": "middle" }, sweep.cost_name),
  ];
  for (const cost of costTicks) {
    nodes.push(svgElement("line", { x1: x(cost), x2: x(cost), y1: box.top, y2: box.bottom }));
    nodes.push(svgElement("text", { x: x(cost), y: box.bottom + 16, "text-anchor": "middle" }, label(cost)));
  }
  for (const risk of riskTicks) {
    const text = label(risk, sweep.knee === null ? "decimal" : "percent");
    nodes.push(svgElement("line", across(risk)));
    nodes.push(svgElement("text", { x: box.left - 6, y: y(risk) + 4, "text-anchor": "end" }, text));
  }
  const bound = sweep.risk_bound;
  if (bound !== null && bound <= riskiest) {
    nodes.push(svgElement("line", { ...across(bound), class: "bound" }));
    nodes.push(svgElement("text", { x: box.right, y: y(bound) - 5, "text-anchor": "end" }, "objective"));
  }
  return nodes;
}

// Returns the means to find the point nearest a pointer, and to put a ring round a point.
export function drawScatter(svg, sweep) {
  const { left, right, top, bottom } = SCATTER_MARGIN;
  const box = { left, right: svg.clientWidth - right, top, bottom: svg.clientHeight - bottom };
  const scales = scatterScales(sweep, box);
  const centre = (point) => ({ cx: scales.x(point.cost), cy: scales.y(point.risk) });
  const dot = (point, kind, r) => svgElement("circle", { ...centre(point), r, class: kind });
  const front = sweep.front.map((index) => sweep.points[index]);
  const ring = dot(sweep.today, "ring", 9);

  svg.replaceChildren(...scatterAxes(sweep, box, scales));
  for (const point of sweep.points) svg.append(dot(point, point.meets ? "meets" : "other", 2.5));
  svg.append(
    svgElement("polyline", {
      points: front
        .map(centre)
        .map(({ cx, cy }) => `${cx},${cy}`)
        .join(" "),
    }),
  );
  for (const point of front) svg.append(dot(point, "front", 3.5));
  svg.append(dot(sweep.today, "today", 6), ring);

  // Of points in one place, the one drawn on top comes first.
  const candidates = [sweep.today, ...front, ...sweep.points].map((point) => ({ point, ...centre(point) }));
  return {
    nearest({ clientX, clientY }) {
      const frame = svg.getBoundingClientRect();
      const distance = ({ cx, cy }) => Math.hypot(frame.left + cx - clientX, frame.top + cy - clientY);
      return candidates.reduce((best, next) => (distance(next) < distance(best) ? next : best)).point;
    },
    circle(point) {
      for (const [name, value] of Object.entries(centre(point))) ring.setAttribute(name, value);
    },
  };
}
