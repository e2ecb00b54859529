// Starts report.html.

import { makeTablesSortable } from "hpasim/tables.js";
import { showTimeline } from "hpasim/timeline.js";

const data = JSON.parse(document.getElementById("data").textContent);

makeTablesSortable();
export const charts = data.charts && showTimeline(data);
