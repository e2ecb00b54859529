// What is painted on a plot beside its curves.

/** `edges` has the start and the end of each overload in turn. A short one is widened so that it shows. */
export function shadeOverloads(plot, edges) {
  const { ctx, bbox } = plot;
  const pixel = (time) => plot.valToPos(time, "x", true);
  ctx.save();
  ctx.beginPath();
  let shadedTo = bbox.left;
  for (let index = 0; index < edges.length; index += 2) {
    const start = pixel(edges[index]);
    const left = Math.max(start, shadedTo);
    const right = Math.min(Math.max(pixel(edges[index + 1]), start + devicePixelRatio), bbox.left + bbox.width);
    if (left >= right) continue;
    ctx.rect(left, bbox.top, right - left, bbox.height);
    shadedTo = right;
  }
  ctx.fillStyle = "rgb(213 60 30 / 0.3)";
  ctx.fill();
  ctx.restore();
}

/** A dashed line for each event in view, with its label where the one before leaves room. */
export function markEvents(plot, events, colour) {
  const { ctx, bbox } = plot;
  const gap = 4 * devicePixelRatio;
  ctx.save();
  ctx.strokeStyle = colour;
  ctx.fillStyle = colour;
  ctx.lineWidth = devicePixelRatio;
  ctx.textAlign = "left";
  ctx.textBaseline = "top";
  ctx.font = `${12 * devicePixelRatio}px system-ui, sans-serif`;
  ctx.setLineDash([gap, gap]);
  let nextLine = bbox.left;
  let nextLabel = bbox.left;
  for (const { time, label } of events) {
    const x = plot.valToPos(time, "x", true);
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
