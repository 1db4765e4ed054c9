"""Which formulas a change of a cell may reach. It tells what is out of date, and never in what order to calculate."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import key_of, place_of

_Square = tuple[int, int, int, int, int]  # a sheet, the powers of two that a grid's squares measure, and a square


class DependencyGraph:
    """An edge leads from each area that a formula names, or was seen to read, to that formula. Edges are only added.

    An area is filed in a grid whose squares are about its own size, so it lies in four squares at most, and a cell has
    one square to look at in each grid (hierarchical spatial hashing).
    """

    def __init__(self, spilled_from: Callable[[int], Iterable[int]]) -> None:
        """`spilled_from` gives the other cells that a formula's array fills."""
        self._spilled_from = spilled_from
        self._cell_readers: dict[int, list[int]] = defaultdict(list)
        self._area_readers: dict[tuple[int, Area], list[int]] = {}
        self._grids: dict[int, set[tuple[int, int]]] = defaultdict(set)
        self._squares: dict[_Square, list[Area]] = defaultdict(list)

    def add(self, reader: int, sheet: int, area: Area) -> None:
        top, left, bottom, right = area
        if top == bottom and left == right:
            self._cell_readers[key_of(sheet, top, left)].append(reader)
            return
        if (sheet, area) not in self._area_readers:
            self._area_readers[sheet, area] = []
            tall, wide = (bottom - top).bit_length(), (right - left).bit_length()
            self._grids[sheet].add((tall, wide))
            for row, column in product({top >> tall, bottom >> tall}, {left >> wide, right >> wide}):
                self._squares[sheet, tall, wide, row, column].append(area)
        self._area_readers[sheet, area].append(reader)

    def search(self) -> "Search":
        return Search(self)

    def reach(self, keys: Iterable[int]) -> set[int]:
        """Return the formulas and spilled cells that depend on these cells, directly or not."""
        return Search(self).reach(keys)

    def roots(self, keys: Iterable[int]) -> set[int]:
        """Return those of some cells that depend on none of the others, and one from each cycle among them."""
        search, roots = Search(self), set[int]()
        for key in keys:
            if key not in search.reached:
                roots -= search.reach([key])
                roots.add(key)
        return roots


class Search:
    """Follows cells to their readers. Over all its calls, it follows each area and reaches each formula once."""

    def __init__(self, graph: DependencyGraph) -> None:
        self._graph = graph
        self._areas_left: dict[_Square, list[Area]] = {}
        self._followed: set[tuple[int, Area]] = set()
        self.reached: set[int] = set()

    def reach(self, keys: Iterable[int]) -> set[int]:
        """Return what depends on these cells and had not been reached before."""
        # The cells wait in a set, so they come in no order. In row order, each cell of a running total would scan
        # nearly all of its areas again.
        found, waiting, reached = set(), set(keys), self.reached
        while waiting:
            key = waiting.pop()
            fresh = {*self.readers(key), *self._graph._spilled_from(key)} - reached
            reached |= fresh
            found |= fresh
            waiting |= fresh
        return found

    def readers(self, key: int) -> Iterator[int]:
        """Yield the formulas that read a cell itself, or an area around it that has not been followed yet."""
        graph = self._graph
        yield from graph._cell_readers.get(key, ())
        sheet, row, column = place_of(key)
        for tall, wide in graph._grids.get(sheet, ()):
            square = sheet, tall, wide, row >> tall, column >> wide
            if areas := self._areas_left.get(square, graph._squares.get(square)):
                left = self._areas_left[square] = []
                for area in areas:
                    if not (area[0] <= row <= area[2] and area[1] <= column <= area[3]):
                        left.append(area)
                    elif (sheet, area) not in self._followed:
                        self._followed.add((sheet, area))
                        yield from graph._area_readers[sheet, area]
