"""From a syntax tree to a bound tree: the one place that resolves names, tables, LET, @ and whose call it is."""

from collections import Counter
from collections.abc import Sequence

from xlfuncs.cells.values import REF, VALUE
from xlfuncs.formulas import CATALOGUE
from xlfuncs.workbook.addresses import WHOLE_SHEET, Place
from xlfuncs.workbook.functions import FUNCTIONS, Function
from xlfuncs.workbook.functions.operands import Array, MacroCall, NotCalculated, Refused
from xlfuncs.workbook.functions.registry import MAX_ARGUMENTS, Form, Takes
from xlfuncs.workbook.model import Model, Table
from xlfuncs.workbook.parser import ast, atrisk, udf_names
from xlfuncs.workbook.parser.bound import (
    Binary,
    Bound,
    BoundFormula,
    FunctionCall,
    Intersect,
    LambdaCall,
    LambdaDefinition,
    Let,
    Literal,
    NamedFormula,
    RangeOperation,
    Read,
    Ref,
    SpillRange,
    UdfCall,
    Unary,
    UnknownName,
    Unsupported,
    Variable,
)
from xlfuncs.workbook.parser.literals import constant
from xlfuncs.workbook.parser.parser import PastLimit, Unreadable, parse
from xlfuncs.workbook.parser.structured_refs import table_span

_OPTIONAL, _FUNCTION_AS_VALUE = "_XLOP.", "_XLETA."  # how Excel stores LAMBDA([x], ...) and BYROW(x, SUM)
_EVERY_ROW = WHOLE_SHEET.rows
_SEE_ONLY_ARGUMENTS = ("_XLFN.", "_XLL.", "_XLDUDF_")  # Excel's newer functions, and compiled and web add-ins


Bindings = dict[tuple[object, ...], tuple[ast.Node, BoundFormula]]
"""Bound formulas, for workbooks with the same sheets, names and tables. Each is kept with the tree that it binds."""


class Binder:
    """Binds the formulas of one workbook. Each defined name is bound once for each sheet that uses it."""

    def __init__(self, model: Model, shared: Bindings | None = None) -> None:
        self.model, self._shared = model, shared
        self.names: dict[tuple[str, int | None, int], Bound] = {}  # by name, its own sheet, and the user's sheet

    def bind(
        self, tree: ast.Node, place: Place, is_array: bool, variables: Sequence[tuple[str, Form]] = ()
    ) -> BoundFormula:
        """Bind a cell's whole formula. One that calls a UDF is an array formula, so that it can spill.

        A call through a link to the add-in is the exception. Excel wrote that one, and marks it itself if it spills.
        `variables` are in scope from the start, each with its name and its form.
        """
        if self._shared is None:
            return self._bind(tree, place, is_array, variables)
        key = place, is_array, *variables
        known = self._shared.get(key)
        if known is None or known[0] is not tree:
            known = self._shared[key] = tree, self._bind(tree, place, is_array, variables)
        return known[1]

    def _bind(
        self, tree: ast.Node, place: Place, is_array: bool, variables: Sequence[tuple[str, Form]]
    ) -> BoundFormula:
        binding = _Binding(self, place, variables)
        bound = binding.formula(tree, is_array)
        may_spill = binding.calls_udf and not binding.calls_through_link
        needs_mark = may_spill and binding.intersects and not is_array
        if needs_mark:
            binding = _Binding(self, place, variables)
            bound = binding.formula(tree, True)
        return BoundFormula(
            bound, is_array or may_spill, binding.calls_udf, needs_mark, binding.is_shareable, binding.rows
        )

    def bind_part(self, tree: ast.Node, place: Place, is_array: bool = True) -> Bound:
        """Bind a part of a formula, as if it stood in a cell. A reference stays one."""
        return _Binding(self, place).operand(tree, is_array)


def unreadable(error: Exception, is_array: bool) -> BoundFormula:
    """Return what stands for a formula that cannot be parsed. Like a macro, it may read any cell."""
    if isinstance(error, RecursionError):
        error = PastLimit("it nests too deeply. Split it")
    failure = Refused if isinstance(error, PastLimit) else MacroCall
    return BoundFormula(Unsupported((), Form.VALUE, failure, str(error)), is_array)


def read(node: Bound) -> Bound:
    """Return a node that gives the values of another, which may be a reference."""
    if node.form in (Form.VALUE, Form.ARRAY):
        return node
    if type(node) is FunctionCall and node.form is Form.CELL:
        # IF reads the cell itself, so no reference has to be made.
        takes = [node.function.signature.parameter(at).takes for at in range(len(node.arguments))]
        pairs = zip(node.arguments, takes, strict=True)
        arguments = tuple([read(argument) if how is Takes.BRANCH else argument for argument, how in pairs])
        return FunctionCall(arguments, Form.VALUE, node.function)
    return Read(node, Form.VALUE if node.form is Form.CELL else Form.ARRAY)


def _widest(forms: Sequence[Form]) -> Form:
    return Form.ANY if Form.CELL in forms and Form.ARRAY in forms else max(forms)


class _Binding:
    """The binding of one formula. `array` says whether a part works on whole arrays, or intersects its ranges."""

    def __init__(
        self, binder: Binder, place: Place, variables: Sequence[tuple[str, Form]] = (), in_name: bool = False
    ) -> None:
        self.binder, self.model, self.place, self.in_name = binder, binder.model, place, in_name
        self.variables = list(variables)  # in scope, by slot
        self.udf_calls: Counter[str] | None = None
        self.calls_udf = self.calls_through_link = self.intersects = False
        self.is_shareable, self.rows = True, _EVERY_ROW

    def formula(self, tree: ast.Node, array: bool) -> Bound:
        bound = self.value(tree, array)
        if type(bound) is Binary and type(tree) is ast.Operation and tree.operator in ("+", "-"):
            bound.snaps = len(tree.operands) == 2
        return bound

    def value(self, node: ast.Node, array: bool) -> Bound:
        """Bind a part that must give values, not a reference."""
        bound = self.operand(node, array)
        if bound.form is Form.ANY and not array:
            self.intersects = True
            return Read(Intersect(bound, Form.ANY), Form.VALUE if type(bound) is Ref else Form.ARRAY)
        return read(bound)

    def operand(self, node: ast.Node, array: bool) -> Bound:
        if isinstance(node, ast.Reference):
            return self.reference(node.sheet, node.span)
        if isinstance(node, ast.Constant):
            value = constant(node.text)
            return Literal(value, Form.ARRAY if type(value) is Array else Form.VALUE)
        if isinstance(node, ast.Operation):
            return self.operation(node.operator, node.operands, array)
        if isinstance(node, ast.Name):
            return self.name(node)
        return self.call(node, array)

    def operands(self, nodes: Sequence[ast.Node], array: bool = True) -> tuple[Bound, ...]:
        return tuple([self.operand(node, array) for node in nodes])

    def unsupported(
        self, reason: str, arguments: Sequence[ast.Node] = (), failure: type[NotCalculated] = NotCalculated
    ) -> Bound:
        return Unsupported(self.operands(arguments), Form.VALUE, failure, reason)

    def reference(self, sheets: str | None, span: ast.Span) -> Bound:
        form = Form.CELL if span.is_cell else Form.ANY
        if sheets is None:
            return Ref(self.place[0], span, form, self.in_name)
        if "[" in sheets.removeprefix("[0]"):
            return self.unsupported("it links to another workbook")
        ends = [self.model.sheet_numbers.get(name.upper(), -1) for name in sheets.removeprefix("[0]").split(":")]
        if min(ends) < 0:
            return Literal(REF) if sheets == "#REF" else self.unsupported(f"there is no sheet named {sheets}")
        each = tuple([Ref(sheet, span, form, self.in_name) for sheet in range(min(ends), max(ends) + 1)])
        return each[0] if len(each) == 1 else RangeOperation(each, Form.ANY, ",")

    def operation(self, sign: str, operands: tuple[ast.Node, ...], array: bool) -> Bound:
        if sign in (",", " ", ":"):
            return RangeOperation(self.operands(operands, array), Form.ANY, sign)
        if sign == "call":
            return LambdaCall(self.operands(operands), Form.ANY)
        if len(operands) == 2:
            left, right = self.value(operands[0], array), self.value(operands[1], array)
            return Binary(sign, left, right, max(left.form, right.form))
        if sign == "()":
            return self.operand(operands[0], array)
        if sign == "#":
            return SpillRange(self.operand(operands[0], True), Form.ANY)
        if sign == "@":
            inner = self.operand(operands[0], True)
            return inner if inner.form <= Form.CELL else Intersect(inner, Form.CELL, explicit=True)
        inner = self.value(operands[0], array)
        return inner if sign == "+" else Unary(inner, inner.form, sign)

    def variable(self, name: str) -> Bound | None:
        name = _variable_name(name)
        slots = [slot for slot, (known, _) in enumerate(self.variables) if known == name]
        return Variable(slots[-1], self.variables[slots[-1]][1]) if slots else None

    def name(self, node: ast.Name) -> Bound:
        if node.sheet and "[" in node.sheet and node.sheet != "[0]":
            return self.unsupported("it links to another workbook")
        if node.selector is None:
            if node.name.upper().startswith(_FUNCTION_AS_VALUE):
                return self.function_as_lambda(node.name[len(_FUNCTION_AS_VALUE) :])
            if found := (None if node.sheet else self.variable(node.name)) or self.defined(node.sheet, node.name):
                return found
        table = self.model.tables.get(node.name.upper())
        if not node.name:  # [Price] alone means the table that the formula stands in.
            self.is_shareable = False
            around = (each for each in self.model.tables.values() if each.sheet == self.place[0])
            table = next((each for each in around if each.area.holds(*self.place[1:])), None)
        if table is None:
            return UnknownName(node.name or node.selector or "")
        return self.structured_reference(table, node.selector)

    def structured_reference(self, table: Table, selector: str | None) -> Bound:
        """Bind a part of a table. [#This Row] is #VALUE! above or below the table."""
        if (span := table_span(table, selector)) is None:
            return Literal(REF)
        if span.top.moves and not self.in_name:
            rows = table.area.rows
            if self.place[1] not in rows:
                self.is_shareable = False
                return Literal(VALUE)
            self.rows = range(max(self.rows.start, rows.start), min(self.rows.stop, rows.stop))
        return Ref(table.sheet, span, Form.CELL if span.is_cell else Form.ANY)

    def defined(self, sheet_name: str | None, name: str) -> Bound | None:
        """Bind a defined name, or return None if there is none."""
        sheet = self.model.sheet_numbers.get(sheet_name.upper()) if sheet_name else self.place[0]
        if (text := self.model.definition(name, sheet)) is None:
            return None
        names, key = self.binder.names, (name.upper(), sheet, self.place[0])
        if key not in names:
            # It is entered before its formula is bound, since a LAMBDA may call itself.
            named = names[key] = NamedFormula(Literal(None), Form.ANY, name)
            inner = _Binding(self.binder, self.place, in_name=True)
            try:
                named.operand = inner.operand(atrisk.rewritten(parse(text)[0], self.model), True)
            except Unreadable as error:
                named.operand = unreadable(type(error)(f"it uses the name {name}, and {error}"), True).tree
            named.form, named.calls_udf = named.operand.form, inner.calls_udf
            named.calls_through_link = inner.calls_through_link
            names[key] = named.operand if isinstance(named.operand, Ref | Literal) else named
        found = names[key]
        if type(found) is NamedFormula:
            self.calls_udf |= found.calls_udf
            self.calls_through_link |= found.calls_through_link
        return found

    def function_as_lambda(self, name: str) -> Bound:
        """Bind the SUM of BYROW(x, SUM) as a LAMBDA that passes on however many arguments it is given."""
        function = FUNCTIONS.get(ast.plain_name(name))
        if function is None or function.signature.takes_context:
            return self.unsupported(f"{name} cannot be passed as a LAMBDA")
        return Literal(function.as_lambda(), Form.ARRAY)

    def call(self, node: ast.Call, array: bool) -> Bound:
        if isinstance(node, atrisk.Refused):
            return self.unsupported(node.name, failure=Refused)
        if isinstance(node, atrisk.Mapped):
            return self.mapped_call(node, array)
        name, arguments = ast.plain_name(node.name), node.arguments
        if len(arguments) > MAX_ARGUMENTS:
            return self.unsupported(f"{name} has over Excel's limit of {MAX_ARGUMENTS} arguments", failure=Refused)
        if node.sheet is None:
            if node.name.upper().startswith("_XLPM.") and (callee := self.variable(name)):
                return LambdaCall((callee, *self.operands(arguments)), Form.ANY)
            if name in ("SINGLE", "ANCHORARRAY") and len(arguments) == 1:
                return self.operation("@" if name == "SINGLE" else "#", arguments, array)
            if name in ("LET", "LAMBDA") and arguments:
                return self.let(arguments) if name == "LET" else self.lambda_(arguments)
            if name in FUNCTIONS:
                return self.function_call(FUNCTIONS[name], arguments, array)
        if callee := (None if node.sheet else self.variable(name)) or self.own_lambda(node):
            return LambdaCall((callee, *self.operands(arguments)), Form.ANY)
        is_macro = node.sheet is None and name in self.model.macros
        if not is_macro and (udf_name := udf_names.our_formula(node.sheet, node.name, self.model.links)):
            self.calls_udf = True
            self.calls_through_link |= node.sheet is not None
            number = self.next_udf_number(udf_name)
            return UdfCall(tuple([self.value(each, True) for each in arguments]), Form.ARRAY, udf_name, number)
        failure = NotCalculated if node.name.upper().startswith(_SEE_ONLY_ARGUMENTS) else MacroCall
        name = udf_names.without_host_prefix(name)
        reason = f"{name} is not a function that xlfuncs knows"
        if name in CATALOGUE:
            reason = f"this {name} belongs to {'a macro of the workbook' if is_macro else 'another add-in'}"
        return self.unsupported(reason, arguments, failure)

    def own_lambda(self, node: ast.Call) -> Bound | None:
        """Bind the defined name that a call uses, unless it is in another file or holds no formula."""
        if node.sheet and node.sheet != "[0]" and node.sheet.upper() not in self.model.sheet_numbers:
            return None
        found = self.defined(node.sheet, node.name)
        return found if type(found) is NamedFormula and found.form >= Form.ARRAY else None

    def next_udf_number(self, name: str) -> int | None:
        if self.in_name:
            return None
        self.udf_calls = self.udf_calls or Counter()
        self.udf_calls[name] += 1
        return self.udf_calls[name] - 1

    def mapped_call(self, node: atrisk.Mapped, array: bool) -> Bound:
        """Bind what stands for a function of @RISK. It takes one value wherever it takes no list, and never spills."""
        number = self.next_udf_number(node.name)
        self.is_shareable &= node.name != "DIST_COMPOUND"  # Its size may be the formula of a cell that it refers to.
        is_list = [slot.name in atrisk.LISTS for slot in CATALOGUE[node.name].slots]
        if node.name == "OUTCOME":  # RiskOutput marks its whole cell, whatever that holds.
            return self.value(node.arguments[0], array)
        pairs = list(zip(node.arguments, is_list, strict=False))
        arguments = tuple([self.value(argument, array or listed) for argument, listed in pairs])
        forms = [argument.form for argument, listed in zip(arguments, is_list, strict=False) if not listed]
        return UdfCall(arguments, max(forms, default=Form.VALUE), node.name, number)

    def function_call(self, function: Function, nodes: tuple[ast.Node, ...], array: bool) -> Bound:
        signature = function.signature
        if not signature.accepts(len(nodes)):
            return self.unsupported(f"{function.name} cannot take {len(nodes)} arguments", nodes, Refused)
        arguments, forms = [], [signature.form]
        for position, node in enumerate(nodes):
            parameter = signature.parameter(position)
            if parameter.takes is Takes.VALUE:
                argument = self.value(node, array)
                forms.append(argument.form)
            else:
                argument = self.operand(node, array or parameter.takes is Takes.ARRAY)
                if parameter.takes is Takes.BRANCH:
                    forms.append(argument.form)
                elif parameter.opens_range_arrays and argument.form is Form.ANY and type(argument) is not Ref:
                    forms.append(Form.ARRAY)
            arguments.append(argument)
        bound = FunctionCall(tuple(arguments), _widest(forms), function)
        if function.first_unless_array and not array:
            if not nodes:
                return FunctionCall((), Form.VALUE, function)
            self.intersects |= arguments[0].form is Form.ANY
            return Intersect(bound, Form.VALUE, explicit=True)
        return bound

    def let(self, arguments: tuple[ast.Node, ...]) -> Bound:
        names = arguments[:-1:2]
        if len(arguments) % 2 == 0 or not all(isinstance(name, ast.Name) for name in names):
            return self.unsupported("LET needs pairs of a name and a value, and then a formula", failure=Refused)
        outer, parts = len(self.variables), []
        for name, value in zip(names, arguments[1::2], strict=True):
            parts.append(self.operand(value, True))
            self.variables.append((_variable_name(name.name), parts[-1].form))  # type: ignore[union-attr]
        body = self.operand(arguments[-1], True)
        del self.variables[outer:]
        return Let((*parts, body), body.form)

    def lambda_(self, arguments: tuple[ast.Node, ...]) -> Bound:
        parameters = [each for each in arguments[:-1] if isinstance(each, ast.Name)]
        if len(parameters) < len(arguments) - 1:
            return Literal(VALUE)
        # An optional parameter is typed in square brackets, which parse as a table's selector.
        names = [_variable_name(each.name or (each.selector or "")[1:-1]) for each in parameters]
        optional = sum(not each.name or each.name.upper().startswith(_OPTIONAL) for each in parameters)
        outer = len(self.variables)
        self.variables += [(name, Form.ANY) for name in names]
        body = self.operand(arguments[-1], True)
        del self.variables[outer:]
        return LambdaDefinition(body, Form.ARRAY, len(names), len(names) - optional)


def _variable_name(stored: str) -> str:
    return ast.plain_name(stored).removeprefix(_OPTIONAL)
