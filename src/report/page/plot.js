// How uPlot draws a panel. It is given only what is in view, with a high and a low series for each mark.

import { figure, span, when } from "hpasim/format.js";
import { markEvents, shadeOverloads } from "hpasim/overlays.js";

export const HEIGHT = 190;
const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const TICK_SECONDS = [
  ...[1, 5, 15, 30],
  ...[1, 2, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364, 3640].map((days) => days * DAY),
];

const theme = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** Round times of the clock, which need not be round times since the start. */
function tickTimes(from, to, step, epoch) {
  const times = [];
  for (let time = Math.ceil((epoch + from) / step) * step - epoch; time <= to; time += step) times.push(time);
  return times;
}

/** The date stands under the first time of each day. */
function tickLabels(times, step, epoch) {
  if (epoch === null) return times.map(span);
  let previousDate = null;
  return times.map((time) => {
    const [date, clock] = when(time, epoch).split(" ");
    if (step >= DAY) return date;
    const label = step < MINUTE ? clock : clock.slice(0, 5);
    const isNewDay = date !== previousDate;
    previousDate = date;
    return isNewDay ? `${label}\n${date}` : label;
  });
}

function seriesOf(mark) {
  const common = {
    paths: uPlot.paths.stepped({ align: 1 }),
    points: { show: false },
    stroke: mark.colour,
    dash: mark.dashed ? [6, 5] : [],
  };
  return [
    { ...common, width: mark.lower ? 0 : 1.5 },
    { ...common, width: 0, fill: mark.filled ? `${mark.colour}2b` : null },
  ];
}

export function createPlot(panel, epoch, holder) {
  const axis = { stroke: theme("--faint"), grid: { stroke: theme("--rule"), width: 1 }, ticks: { show: false } };
  const timeAxis = {
    ...axis,
    size: epoch === null ? 28 : 42,
    space: 84,
    incrs: TICK_SECONDS,
    splits: (_plot, _axis, from, to, step) => tickTimes(from, to, step, epoch ?? 0),
    values: (_plot, times, _axis, _space, step) => tickLabels(times, step, epoch),
  };
  const valueAxis = {
    ...axis,
    size: 58,
    values: (_plot, values) => values.map((value) => figure(value, panel.percent)),
  };
  const band = (mark, index) => ({
    series: [2 * index + 1, 2 * index + 2],
    fill: mark.colour + (mark.lower ? "40" : "80"),
  });
  const options = {
    width: holder.clientWidth,
    height: HEIGHT,
    padding: [8, 34, 0, 0],
    series: [{}, ...panel.marks.flatMap(seriesOf)],
    bands: panel.marks.map(band),
    scales: { x: { time: false, auto: false }, y: { auto: false } },
    axes: [timeAxis, valueAxis],
    cursor: { show: false },
    legend: { show: false },
    hooks: {
      drawAxes: [(plot) => shadeOverloads(plot, panel.shades)],
      draw: [(plot) => markEvents(plot, panel.events, theme("color")())],
    },
  };
  return new uPlot(
    options,
    options.series.map(() => []),
    holder,
  );
}

/** The times of the changes in view, or `pixels` even ones if there are more changes than that. */
function timesInView(marks, view, pixels) {
  const curves = marks.flatMap((mark) => (mark.lower ? [mark.steps, mark.lower] : [mark.steps]));
  const changes = new Set(curves.flatMap((steps) => steps.changesIn(view)));
  if (changes.size <= pixels) return [...changes.add(view.from).add(view.to)].sort((first, second) => first - second);
  return Array.from({ length: pixels + 1 }, (_, index) => view.from + ((view.to - view.from) * index) / pixels);
}

/** The times, and for each mark the highest and the lowest value from each time until the next. */
export function columnsInView(marks, view, pixels) {
  const times = view.from < view.to ? timesInView(marks, view, pixels) : [];
  const ranges = (steps) => times.map((time, index) => steps.between(time, times[index + 1] ?? time));
  const columns = marks.map((mark) => {
    const upper = ranges(mark.steps);
    const lower = mark.lower ? ranges(mark.lower) : upper;
    return { high: upper.map((range) => range?.high ?? null), low: lower.map((range) => range?.low ?? null) };
  });
  return { times, columns };
}
