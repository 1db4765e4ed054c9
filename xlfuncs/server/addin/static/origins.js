// Finds, from a formula's text, the ranges whose cells may reach an argument unchanged, and so may bring a blank.
import { called, COLUMNS, QUOTED, TEXT, WORD } from "./syntax.js";

const CELL = /\$?[A-Z]{1,3}\$?\d+/.source;
const AREA = `(?:${CELL}(?::${CELL})?|\\$?[A-Z]{1,3}:\\$?[A-Z]{1,3}|\\$?\\d+:\\$?\\d+)`;
const SHEET = `(?:${QUOTED}|(?:${COLUMNS})?${WORD}|${COLUMNS})!`;
const TOKEN = new RegExp(
  [
    `(?<constant>${TEXT}|\\{(?:${TEXT}|[^"}])*\\}|#[A-Z/0]+[!?]?|(?:TRUE|FALSE|[\\d.]+(?:E[-+]?\\d+)?)(?!${WORD}|[(:![]))`,
    `(?<call>(?:${SHEET})?(?:${WORD})?\\()`,
    `(?<range>(?:${SHEET})?${AREA}(?!${WORD}|[(![]))(?<spill>#)?`,
    `(?<table>(?:${WORD})?${COLUMNS}(?!${WORD}|!))`,
    `(?<name>(?:${SHEET})?${WORD})`,
    "(?<sign>\\S)",
  ].join("|"),
  "giu",
);
const OPERATORS = new Set("+-*/^&=<>%");

// The arguments whose cells each function may return, counted from 0. A function that is not listed may return any.
const first = (position) => position === 0;
const second = (position) => position === 1;
const each = (names, rule) => names.split(/\s+/).map((name) => [name, rule]);
const PASSES_THROUGH = new Map([
  ...each("INDEX SORT SORTBY UNIQUE TAKE DROP CHOOSECOLS CHOOSEROWS TOCOL TOROW", first),
  ...each("VLOOKUP HLOOKUP", second),
  ...each("IF CHOOSE", (position) => position > 0),
  ["FILTER", (position) => position === 0 || position === 2],
  ["XLOOKUP", (position) => position === 2 || position === 3],
  ...each(
    `SUM SUMIF SUMIFS SUMPRODUCT PRODUCT MMULT SUBTOTAL AGGREGATE AVERAGE AVERAGEIF AVERAGEIFS MEDIAN MIN MAX MINIFS
    MAXIFS SMALL LARGE STDEV STDEV.S STDEV.P COUNT COUNTA COUNTIF COUNTIFS COUNTBLANK ROW ROWS COLUMN COLUMNS MATCH XMATCH
    SEQUENCE ROUND ROUNDUP ROUNDDOWN INT MOD ABS SIGN SQRT LN EXP N VALUE NPV XNPV IRR XIRR PV FV PMT ANCHORARRAY`,
    () => false,
  ),
]);
// These reach cells that the formula does not mention.
const INDIRECT_REFERENCES = new Set(["OFFSET", "INDIRECT"]);

/** The origin of a value that the text does not reveal. */
export const UNKNOWN = { unknown: true };

/** Return an expression as a list of terms. A call or a bracket is one term, whose `args` are expressions. */
function parse(text) {
  const open = [{ args: [[]] }];
  for (const { 0: token, groups } of text.replace(/^=/, "").matchAll(TOKEN)) {
    const { args } = open.at(-1);
    if (groups.call) {
      const call = token.slice(0, -1).replace(/^(?:_xlfn\.|_xlws\.)+/i, "").toUpperCase();
      open.push({ call, ours: called(token), args: [[]] });
      args.at(-1).push(open.at(-1));
    } else if (token === ",") args.push([]);
    else if (token === ")" && open.length > 1) open.pop();
    else args.at(-1).push({ ...groups, token: token.toUpperCase() });
  }
  return open[0].args.flat();
}

const written = (terms) => terms.map(({ token, call, args }) => token ?? `${call}(${args.map(written)})`).join("");

/** Tell whether IF's test keeps blanks out of the branch at a position, as in IF(range="","",range). */
function isGuarded(args, position) {
  const value = written(args[position]);
  const falseOfBlank = [`${value}<>""`, `${value}>0`, `${value}<0`, `ISNUMBER(${value})`, `NOT(ISBLANK(${value}))`];
  const tests = position === 1 ? falseOfBlank : [`${value}=""`, `ISBLANK(${value})`];
  return tests.includes(written(args[0]));
}

/**
 * Return each argument of a call with the scope in which it is read. A scope has `variables`, which gives the origins
 * of each LET variable and LAMBDA parameter, and `within`, the defined names that are being read.
 */
function scoped({ call, args }, scope, parameterOrigins) {
  const declares = { LET: (position) => position % 2 === 0, LAMBDA: () => true }[call];
  const found = [];
  let declared;
  const declare = (terms, find) => {
    let known;
    const variables = new Map(scope.variables).set(written(terms).replace(/[[\]]/g, ""), () => (known ??= find()));
    scope = { ...scope, variables };
  };
  args.forEach((terms, position) => {
    const before = scope;
    if (declares?.(position) && position < args.length - 1) {
      if (call === "LAMBDA") declare(terms, parameterOrigins);
      else declared = terms;
      return;
    }
    found.push({ terms, scope, position });
    if (call === "LET" && position < args.length - 1) declare(declared, () => origins(terms, before));
  });
  return found;
}

/** Return a defined name's expression and scope, or undefined if there is no such name or it refers to itself. */
function definition(name, { names, within }) {
  if (!names.has(name) || within.includes(name)) return undefined;
  return { terms: parse(names.get(name)), scope: { names, variables: new Map(), within: [...within, name] } };
}

function nameOrigins(name, scope) {
  if (scope.variables.has(name)) return scope.variables.get(name)();
  const defined = definition(name, scope);
  if (defined) return origins(defined.terms, defined.scope);
  return [name.includes("!") ? { range: name } : { table: name }];
}

function callOrigins(term, scope) {
  const { call, args } = term;
  const isOwn = scope.variables.has(call) || scope.names.has(call);
  if (term.ours && !isOwn) return [];
  if (INDIRECT_REFERENCES.has(call)) return [UNKNOWN];
  // A parameter holds what the caller passes, and the caller's arguments are counted where it stands.
  const passedThrough = scoped(term, scope, () => []).filter(({ position }) => {
    if (call === "LET") return position === args.length - 1;
    if (call === "IF" && isGuarded(args, position)) return false;
    return PASSES_THROUGH.get(call)?.(position) ?? true;
  });
  return [...passedThrough.flatMap((arg) => origins(arg.terms, arg.scope)), ...(isOwn ? nameOrigins(call, scope) : [])];
}

function origins(expression, scope) {
  // A leading + or @ changes no value. Any other operator calculates, so its zeros are Excel's own in every host.
  const terms = expression.slice(expression.findIndex(({ sign }) => sign !== "+" && sign !== "@"));
  if (!terms.length || terms.some(({ sign }) => OPERATORS.has(sign))) return [];
  const [term] = terms;
  if (terms.length > 1 || term.sign) return [UNKNOWN];
  if (term.constant || term.spill) return [];
  if (term.table) return [{ table: term.table }];
  if (term.name) return nameOrigins(term.token, scope);
  if (term.args) return [...new Set(callOrigins(term, scope))];
  // A relative reference in a defined name moves with the cell that uses it.
  const moves = scope.within.length && !/!(?:\$[A-Z]+|\$\d+|:)+$/i.test(term.range);
  return [moves ? UNKNOWN : { range: term.range }];
}

/** Return the arguments of each call of `name` in an expression, and in the defined names that it uses. */
function callsOf(name, terms, scope, passed, seen) {
  return terms.flatMap((term) => {
    const args = term.args ? scoped(term, scope, () => passed) : [];
    const key = term.call ?? (term.name && term.token);
    const defined = !scope.variables.has(key) && definition(key, scope);
    // A LAMBDA's parameters are filled from what stands beside it, or from the arguments of its name.
    const given = () => args.flatMap((arg) => origins(arg.terms, arg.scope));
    const isApplied = ["MAP", "BYROW", "BYCOL", "REDUCE", "SCAN", "MAKEARRAY"].includes(term.call);
    const inner = isApplied ? given() : [UNKNOWN];
    const found = args.flatMap((arg) => callsOf(name, arg.terms, arg.scope, inner, seen));
    if (term.ours === name) found.push(args);
    if (defined && (term.args || passed[0] !== UNKNOWN || !seen.has(key))) {
      seen.add(key);
      found.push(...callsOf(name, defined.terms, defined.scope, term.args ? given() : passed, seen));
    }
    return found;
  });
}

/**
 * Return, for each call of `name` that a cell's formula makes, the origins of one argument, or null if it is skipped.
 * An origin is {range}, {table} or UNKNOWN. `names` gives the formula of each defined name, by its name in capitals.
 */
export function argumentOrigins(formula, names, name, position) {
  const calls = callsOf(name, parse(formula), { names, variables: new Map(), within: [] }, [UNKNOWN], new Set());
  return calls.map((args) => (args[position]?.terms.length ? origins(args[position].terms, args[position].scope) : null));
}
