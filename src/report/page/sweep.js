// Choosing one of a sweep's configurations, in the scatter or in the table, and showing it beside today's.

import { element } from "hpasim/format.js";
import { drawScatter } from "hpasim/scatter.js";

function choiceHeading(sweep, point) {
  if (point === sweep.today) return "Today's settings";
  const index = sweep.points.indexOf(point);
  if (index === sweep.best) return "The cheapest that meets the objectives";
  const place = sweep.front.includes(index) ? "On the front" : "Off the front";
  if (point.meets === null) return place;
  return `${place}; ${point.meets ? "meets" : "misses"} the objectives`;
}

function choiceRow(tags, texts) {
  return element("tr", {}, ...texts.map((text, index) => element(tags[index], {}, text)));
}

function choiceSection(name, entries) {
  const header = choiceRow(["th", "th", "th"], [name, "this", "today"]);
  for (const cell of header.cells) cell.scope = "col";
  const rows = entries.map((texts) => choiceRow(["th", "td", "td"], texts));
  for (const { cells } of rows) cells[1].classList.toggle("changed", cells[1].textContent !== cells[2].textContent);
  return [header, ...rows];
}

function describeChoice(sweep, point) {
  const choices = point.at.map((position, axis) => sweep.axes[axis].choices[position]);
  const settings = sweep.axes.map(({ name, today }, axis) => [name, choices[axis]?.text ?? today, today]);
  const scores = sweep.score_names.map((name, index) => [name, point.scores[index], sweep.today.scores[index]]);
  const rows = [...choiceSection("Settings", settings), ...choiceSection("Scores", scores)];
  document.querySelector("#choice h2").textContent = choiceHeading(sweep, point);
  document.querySelector("#choice tbody").replaceChildren(...rows);
  document.getElementById("choice-command").textContent = [sweep.command, ...choices.map(({ words }) => words)].join(
    " ",
  );
  document.getElementById("choice-copied").textContent = "";
}

async function copyChoiceCommand() {
  const command = document.getElementById("choice-command");
  const status = document.getElementById("choice-copied");
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser refused. The command is selected, for you to copy.";
  }
}

// The point that a key leads to from `point`, if it leads to any.
function pointAfterKey(sweep, point, key) {
  const { points, front } = sweep;
  // Today is not among the points, so it stands between those that cost less and those that do not.
  const isToday = point === sweep.today;
  const index = isToday ? points.filter(({ cost }) => cost < point.cost).length - 0.5 : points.indexOf(point);
  const targets = {
    ArrowLeft: Math.ceil(index - 1),
    ArrowRight: Math.floor(index + 1),
    ArrowUp: front.findLast((other) => other < index),
    ArrowDown: front.find((other) => other > index),
    Home: 0,
    End: points.length - 1,
  };
  return key in targets ? (points[targets[key]] ?? point) : undefined;
}

// Each table is one stop for the Tab key, and the arrows move within it.
function makeRowsChoosable(pointOfRow, choose) {
  for (const [row, point] of pointOfRow) {
    row.classList.add("choosable");
    row.tabIndex = row.sectionRowIndex === 0 ? 0 : -1;
    row.addEventListener("focus", () => {
      row.parentNode.querySelector("[tabindex='0']").tabIndex = -1;
      row.tabIndex = 0;
    });
    const reveal = () => {
      choose(point);
      document.getElementById("choice").scrollIntoView({ block: "nearest" });
    };
    row.addEventListener("click", reveal);
    row.addEventListener("keydown", (event) => {
      const neighbour = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[event.key];
      if (neighbour) {
        neighbour.focus();
        choose(pointOfRow.get(neighbour));
      } else if (event.key === "Enter" || event.key === " ") {
        reveal();
      } else {
        return;
      }
      event.preventDefault();
    });
  }
}

// `rows` are the tables', before any sorting.
export function showSweep(sweep, rows) {
  const svg = document.getElementById("scatter");
  const pointOfRow = new Map([...rows].map((row, index) => [row, sweep.points[sweep.rows[index]]]));
  let scatter = drawScatter(svg, sweep);
  let chosen;
  const show = (point) => {
    scatter.circle(point);
    describeChoice(sweep, point);
  };
  const choose = (point) => {
    chosen = point;
    show(point);
    for (const [row, itsPoint] of pointOfRow) row.ariaCurrent = itsPoint === point ? "true" : null;
  };
  svg.addEventListener("pointermove", (event) => show(scatter.nearest(event)));
  svg.addEventListener("pointerleave", () => show(chosen));
  svg.addEventListener("click", (event) => choose(scatter.nearest(event)));
  svg.addEventListener("keydown", (event) => {
    const next = pointAfterKey(sweep, chosen, event.key);
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(next);
  });
  addEventListener("resize", () => {
    scatter = drawScatter(svg, sweep);
    scatter.circle(chosen);
  });
  makeRowsChoosable(pointOfRow, choose);
  document.getElementById("choice-copy").addEventListener("click", copyChoiceCommand);
  document.querySelector("#scatter-legend .meets").hidden = sweep.best === null;
  choose(sweep.points[sweep.best] ?? sweep.today);
}
