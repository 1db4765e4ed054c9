// Enters again the calls of our formulas that were stored for another host, so that they reach this add-in.
import { callsOurs, namesAddIn, withPlainNames } from "./syntax.js";

const TEXT_FORMAT = "@";
const ASK =
  "Some formulas show #NAME? and call a name that xlfuncs has. If they are meant for xlfuncs, and not for a macro " +
  "or another add-in, press Reconnect.";

function isStale({ formula, value }) {
  // _xldudf_ is how Excel stores a call to this add-in, and it may show so until the functions are registered.
  const foreign = withPlainNames(formula) !== formula && !/_xldudf_/i.test(formula);
  // A plain name that Excel could not find binds only when it is entered again.
  return foreign || value === "#NAME?";
}

/** Return the defined names that call ours. */
async function callingNames(context, owner) {
  const names = owner.names.load("items/formula,items/value");
  await context.sync();
  return names.items
    .filter(({ formula }) => callsOurs(formula))
    .map((name) => ({ formula: name.formula, value: name.value, enter: (text) => (name.formula = text) }));
}

/** Enter a formula in a cell. One that is formatted as text would store it as text, so it is General meanwhile. */
function enterFormula(cell, formula, isText) {
  if (isText) cell.numberFormat = [["General"]];
  cell.formulas = [[formula]];
  if (isText) cell.numberFormat = [[TEXT_FORMAT]];
}

/** Return the cells that call ours. */
async function callingCells(context, sheet) {
  // Only true formulas: a text that starts with = would otherwise become one.
  const found = sheet.getRange().getSpecialCellsOrNullObject(Excel.SpecialCellType.formulas);
  await context.sync();
  if (found.isNullObject) return [];
  const areas = found.areas.load("items/formulas,items/values,items/numberFormat");
  await context.sync();
  return areas.items.flatMap((area) =>
    area.formulas.flatMap((formulas, row) =>
      formulas.flatMap((formula, column) => {
        if (!callsOurs(String(formula))) return [];
        const cell = () => area.getCell(row, column);
        const enter = (text) => enterFormula(cell(), text, area.numberFormat[row][column] === TEXT_FORMAT);
        return [{ formula, value: area.values[row][column], cell, enter }];
      }),
    ),
  );
}

/** Tell whether plain calls only show stored results, and would turn to #NAME? at the first edit. One is calculated. */
async function areUnbound(context, calls) {
  const probe = calls.find((call) => call.cell && !isStale(call) && !namesAddIn(call.formula))?.cell();
  if (!probe) return false;
  probe.calculate();
  probe.load("values");
  await context.sync();
  return probe.values[0][0] === "#NAME?";
}

/**
 * Reconnect the workbook. Return the count, and a sentence for each thing that was left.
 * A plain name is entered again only in a workbook that xlfuncs made, or once the user has `agreed`.
 */
export function reconnect(agreed = false) {
  return Excel.run({ delayForCellEdit: true }, async (context) => {
    const sheets = context.workbook.worksheets.load("items/name");
    const properties = context.workbook.properties.load("author");
    await context.sync();
    const plainIsOurs = agreed || properties.author === "xlfuncs";
    const refused = new Set();
    let count = 0;

    async function enterAgain(calls) {
      const unbound = plainIsOurs && (await areUnbound(context, calls));
      const stale = calls.filter((call) => unbound || isStale(call));
      const ours = stale.filter(({ formula }) => plainIsOurs || namesAddIn(formula));
      if (ours.length < stale.length) refused.add(ASK);
      for (const { formula, enter } of ours) enter(withPlainNames(formula));
      await context.sync();
      count += ours.length;
    }

    await enterAgain(await callingNames(context, context.workbook));
    for (const sheet of sheets.items) {
      try {
        await enterAgain([...(await callingNames(context, sheet)), ...(await callingCells(context, sheet))]);
      } catch (error) {
        refused.add(`${sheet.name} was not finished: ${error.message}`);
      }
    }
    return { count, refused: [...refused] };
  });
}
