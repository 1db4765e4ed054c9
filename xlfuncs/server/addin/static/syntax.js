// Reads the text of a cell's formula: where it calls ours.
import { formulas } from "./catalogue.js";

const NAMES = new Set(formulas.map(({ name }) => name));

export const TEXT = /"(?:[^"]|"")*"/.source;
export const QUOTED = /'(?:[^']|'')*'/.source;
export const COLUMNS = /\[(?:'.|[^[\]']|\[(?:'.|[^[\]'])*\])*\]/.source;
export const WORD = /[\p{L}\p{M}\p{N}_.\\]+/u.source;
// Texts, sheet names and table columns are whole tokens, so nothing inside them is taken for a call or a comma.
const TOKEN = new RegExp(`(?:(?:${QUOTED}|${COLUMNS}(?:${WORD})?|${WORD})!)?${WORD}\\(?|${TEXT}|${QUOTED}|${COLUMNS}|.`, "gsu");

// Whose call it is, by the rule in udf_names.py. Office.js cannot see where a link leads, so [1]!MAPE is never ours.
const ADD_IN = /(?:xlfuncs\.xlam|\[xlfuncs\.xlam\])/.source;
const OUR_FILE = `(?:'(?:.*[\\\\/:])?${ADD_IN}'|${ADD_IN})!`;
const OUR_PREFIX = /(?:_xludf\.|_xldudf_)*(?:(?:_xll\.)?xlfuncs[._])?/.source;
const CALL = new RegExp(`^(?:${OUR_FILE})?${OUR_PREFIX}(\\w+)\\($`, "i");

/** Return the name of our formula that this token opens, in any host's spelling. */
export function called(token) {
  const name = CALL.exec(token)?.[1].toUpperCase();
  return NAMES.has(name) ? name : undefined;
}

export const callsOurs = (formula) => (formula.match(TOKEN) ?? []).some(called);

/** Tell whether a formula names this add-in in a call. A plain MAPE could as well be a macro of the user's own. */
export const namesAddIn = (formula) =>
  (formula.match(TOKEN) ?? []).some((token) => called(token) && /xlfuncs|_xldudf_/i.test(token));

/** Return the formula with each of our calls under its plain name, with no path or prefix. */
export const withPlainNames = (formula) => formula.replace(TOKEN, (token) => (called(token) ? `${called(token)}(` : token));
