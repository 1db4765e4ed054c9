"""How a model is run: as arrays that are checked against whole recalculations, or else by those alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.simulation import verify
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.chunks import Progress, Trials, run_all
from xlfuncs.simulation.draws import Chunked, Hypercube, Swings
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.simulation.recalculate import Recalculation
from xlfuncs.simulation.sensitivity import Tornado, batches, swing_inputs
from xlfuncs.workbook.vectorized.operations import NeedsRecalculation
from xlfuncs.workbook.vectorized.program import Program

_MOST_NAMED = 3
_Result = TypeVar("_Result")


class Method:
    """The fastest way to run a model that has not yet proved wrong."""

    def __init__(self, prepared: Prepared, choices: Sequence[Choice] = ()) -> None:
        self._choices = choices  # those that the program takes as parameters
        self._prepared, self.recalculation = (
            prepared,
            Recalculation(prepared.scalar_model, prepared.base, prepared.stand_ins),
        )
        self.base_case = self.recalculation.trial({})
        self._batches = batches(len(prepared.found.draws), len(prepared.targets))
        self._program: Program | None = None
        self._why_scalar: str | None = None
        self._checked = 0

    def trials(self, draws: Hypercube, cluster: str | None, progress: Progress | None) -> Trials:
        def checked(program: Program) -> Trials:
            trials = run_all(program, draws, cluster, progress)
            sample = verify.evenly(draws.trials, len(self._prepared.varying), len(draws.keys))
            sample |= verify.extremes(trials.values)
            verify.check(program, draws, trials.values, sample, self.recalculation)
            self._checked = len(sample)
            return trials

        return self.as_arrays(checked) or run_all(self._prepared.scalar_model, draws, cluster, progress)

    def rerun(self, source: Chunked) -> Array:
        """Return the targets in a few more trials, by the method that the run settled on and with choices at base."""
        if self._why_scalar is None and self._program:
            with suppress(NeedsRecalculation):
                return run_all(self._at_base(self._program), source).values
        return run_all(self._prepared.scalar_model, source).values

    def _at_base(self, program: Program) -> Program:
        return program

    def reach(self) -> dict[int, int]:
        """Return, for each draw, a bit for each target that it may move. Without arrays, that may be any of them."""
        if self._why_scalar or self._program is None:
            return dict.fromkeys(range(len(self._prepared.found.draws)), (1 << len(self._prepared.targets)) - 1)
        return {draw: bits for draw, bits in self._program.reach().items() if draw < len(self._prepared.found.draws)}

    def tornadoes(self) -> list[Tornado]:
        """Swing each input alone, and return each target's widest bars."""
        draws = len(self._prepared.found.draws)
        return self.as_arrays(self._tornadoes) or swing_inputs(self._prepared.scalar_model, draws, self.base_case)

    def as_arrays(self, work: Callable[[Program], _Result]) -> _Result | None:
        """Do some work with the compiled model until its checks agree. Return None if arrays cannot do it."""
        prepared = self._prepared
        while self._why_scalar is None:
            try:
                program = self._program = self._program or prepared.program(self._choices)
                return work(program)
            except verify.Disagrees as disagrees:
                if disagrees.functions <= program.distrusted:
                    self._why_scalar = "Run as arrays, a trial disagreed with a whole recalculation"
                program.distrusted.update(disagrees.functions)
            except NeedsRecalculation as needs:
                self._why_scalar = f"{prepared.model.address(needs.place or prepared.targets[0][0])} {needs.reason}"
            except RecursionError:
                self._why_scalar = "A formula nests too deeply to run as arrays"
        return None

    def _tornadoes(self, program: Program) -> list[Tornado]:
        tornadoes = [*map(Tornado, self.base_case)]
        checks = max(2, verify.MOST_EXTREMES // len(self._batches))
        for batch, moved in zip(
            self._batches, program.narrowed(self._batches, lambda _: np.array([np.nan])), strict=True
        ):
            if moved.targets:
                values = run_all(moved, Swings(batch)).values
                verify.check(moved, Swings(batch), values, verify.extremes(values, checks), self.recalculation)
                for target, ends in zip(moved.targets, values, strict=True):
                    tornadoes[target].add(batch, ends)
        return tornadoes

    @property
    def recalculation_note(self) -> str:
        """Why the model could not run as arrays."""
        return f"{self._why_scalar}, so each trial recalculated the whole workbook, which is far slower."

    def notes(self, trials: Trials) -> list[str]:
        if self._why_scalar or self._program is None:
            return [self.recalculation_note]
        notes = [f"{self._checked} trials, with the extremes, were checked against whole recalculations, and agree."]
        for function in sorted(set(trials.slow.values())):
            cells = [
                self._prepared.model.address(place) for place, name in sorted(trials.slow.items()) if name == function
            ]
            more = f" and {len(cells) - _MOST_NAMED:,} more" if len(cells) > _MOST_NAMED else ""
            why = "disagreed with the check" if function in self._program.distrusted else "has no array form"
            named = ", ".join(cells[:_MOST_NAMED]) + more
            notes.append(f"{named} slowed the run: {function} {why} there, so it ran one trial at a time.")
        return notes
