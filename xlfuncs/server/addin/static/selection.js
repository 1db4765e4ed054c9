// Keeps the top of the task pane on the selected cell: its address, and the chart of the distribution in it.
import { families } from "./catalogue.js";
import { chart, formatter, POINTS } from "./chart.js";
import { call } from "./client.js";
import { selectedCell } from "./workbook.js";

const HINT = "Select a cell with a distribution, such as Normal(252, 39.2).";
const MISTYPED = "A distribution holds only plain numbers, such as Normal(252, 39.2).";

const FAMILY = `(?:${families.join("|")})`;
const OPENING = new RegExp(`^\\s*${FAMILY}\\(`, "i");
const CALL = new RegExp(`^\\s*${FAMILY}\\s*\\(.*\\)\\s*$`, "is");
const KNOWN_WORDS = new RegExp(`${FAMILY}|minimum|maximum|(?<=[\\d.])e(?=[-+\\d])`, "gi");

/** Say whether text has only a distribution's words. Any other stays in the workbook, and is sent to no server. */
export const isDistribution = (text) => CALL.test(text) && /^[-−+\d\s.,:%()]*$/.test(text.replace(KNOWN_WORDS, ""));

const byId = (id) => document.getElementById(id);

let latestRead = 0;
let drawn; // The text and the level of the chart on show, so that a recalculation elsewhere costs no call.

/** Take down the last cell's figures, so that they never stand under another cell or level. */
function clear(hint, waiting = false) {
  drawn = undefined;
  byId("hint").textContent = hint;
  byId("drawing").hidden = !waiting;
  byId("drawing").ariaBusy = String(waiting);
  byId("finding").textContent = "Waiting for the server…";
  byId("range").textContent = byId("expected").textContent = "…";
  byId("chart").replaceChildren();
}

function draw(level, curve, [[low, high]], mean) {
  const written = formatter(high - low);
  byId("range").textContent = `${written(low)} to ${written(high)}`;
  byId("expected").textContent = mean.error ? "None" : written(mean.value);
  byId("finding").textContent = `The ${Math.round(level * 100)}% range is ${byId("range").textContent}.`;
  byId("chart").replaceChildren(chart(curve.slice(1), low, high));
  byId("drawing").ariaBusy = "false";
}

/** Read the selected cell again, and draw it. */
export async function follow() {
  const thisRead = ++latestRead;
  const level = Number(byId("level").value);
  if (drawn && drawn.level !== level) clear("", true);
  const cell = await selectedCell().catch(() => undefined); // A chart or a shape is selected.
  if (thisRead !== latestRead) return;

  const { address, value } = cell ?? { address: "No cell is selected", value: "" };
  byId("cell").textContent = value === "" ? address : `${address}: ${value}`;
  if (!isDistribution(String(value))) return clear(OPENING.test(value) ? MISTYPED : HINT);
  if (drawn?.value === value) return;

  clear("", true);
  const asked = { DIST_CURVE: [value, POINTS], CREDIBLE_INTERVAL: [value, level], EXPECTED_VALUE: [value] };
  const [curve, interval, mean] = await Promise.all(Object.entries(asked).map(([name, args]) => call(name, args)));
  if (thisRead !== latestRead) return;
  const failed = [curve, interval].find((result) => result.error);
  if (failed) return clear(failed.message);
  draw(level, curve.value, interval.value, mean);
  drawn = { value, level };
}

/** Follow the selection, and the selected cell's value as it is edited or recalculated. */
export function startFollowing() {
  Office.context.document.addHandlerAsync(Office.EventType.DocumentSelectionChanged, follow);
  follow();
  return Excel.run({ delayForCellEdit: true }, async (context) => {
    context.workbook.worksheets.onChanged.add(follow);
    context.workbook.worksheets.onCalculated.add(follow);
    await context.sync();
  });
}
