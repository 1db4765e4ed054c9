from types import SimpleNamespace

import pytest

from xlfuncs.errors import FormulaError
from xlfuncs.excel import replies


@pytest.fixture
def reply_to(monkeypatch):
    def reply(call):
        monkeypatch.setattr(replies, "CATALOGUE", {"F": SimpleNamespace(call=call)})
        return replies.answer("F", [])

    return reply


def test_a_bug_is_logged_and_shows_as_an_error(reply_to, caplog):
    reply = reply_to(lambda _: 1 / 0)
    [(_, _, number, message)] = reply.errors
    assert (reply.cells, number) == ([[None]], 2015)
    assert "bug" in message
    assert caplog.records[0].exc_info[0] is ZeroDivisionError


def test_cells_go_back_in_types_that_excel_shows_as_they_are(reply_to):
    [cells] = reply_to(lambda _: [[2**40, None, True]]).cells
    assert [(type(cell), cell) for cell in cells] == [(float, 2**40), (str, ""), (bool, True)]


def test_long_texts_go_as_strings(reply_to):
    assert reply_to(lambda _: [["x" * 256], ["y"]]) == (True, [["x" * 256], ["y"]], [])


@pytest.mark.parametrize("neighbour", [1.0, FormulaError(code="#N/A")])
def test_a_long_text_that_excel_would_reject_spoils_only_its_own_cell(reply_to, neighbour):
    reply = reply_to(lambda _: [["x" * 256, "y" * 255, neighbour]])
    assert not reply.as_strings
    assert reply.cells[0][:2] == [None, "y" * 255]
    assert reply.errors[0][:3] == (0, 0, 2015)
    assert "256 characters" in reply.errors[0][3]


def test_a_texts_length_is_counted_as_excel_counts_it(reply_to):
    reply = reply_to(lambda _: [["😀" * 128, "😀" * 127, 1.0]])
    assert reply.cells == [[None, "😀" * 127, 1.0]]


def test_a_tree_with_many_outcomes_gives_its_values_and_its_outcomes():
    tree = (
        ("Node", "Branch", "Chance", "Cash", "Next"),
        ("Play?", "Yes", None, 0.0, "Draw"),
        *(("Draw", str(prize), 0.01, float(prize), None) for prize in range(100)),
    )
    for name in "DECISION_TREE", "DECISION_OPTIONS":
        assert replies.answer(name, [tree]).cells[1][1] == pytest.approx(49.5)
    outcomes = f"Discrete({', '.join(f'{prize}: 0.01' for prize in range(100))})"
    assert replies.answer("DECISION_OUTCOMES", [tree]) == (True, [[outcomes]], [])
