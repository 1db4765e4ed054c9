"""Risk profiles: the distribution of the cash from a node on, when every decision takes its best branch."""

from collections import defaultdict
from typing import TypeAlias

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.trees.totals import MOST_CARRIED, MOST_OUTCOMES, Stages, added_up, grouped, merged
from xlfuncs.engine.trees.tree import END, Solution, Tree, followed

MOST_LISTED = 20_000
"""The most outcomes in all the nodes' texts. In a chain, their count grows with the square of its length."""

_UNIT = 1e4
"""Cash with up to four decimals is added up in whole units of this many to 1, so that 0.1 + 0.2 is 0.3."""
_FEW = 32
"""Up to this many outcomes, Python is quicker than a call to NumPy."""
_MOST_WAITING = 100
"""The lists of totals that wait at one node before they are joined. Thousands of branches may lead there."""

Profile: TypeAlias = dict[float, float]
"""The chance of each total."""
_Pairs: TypeAlias = list[tuple[float, float]]
"""A few totals, each with its chance. One total may stand twice."""


class Profiles:
    """The risk profiles of a solved tree, as the texts of Discrete distributions."""

    def __init__(self, tree: Tree, solution: Solution) -> None:
        self._tree, self._solution = tree, solution
        cash = np.array(tree.cash)
        whole = np.round(cash * _UNIT)
        is_whole = (whole / _UNIT == cash).all()
        self._unit = _UNIT if is_whole else 1.0
        self._cash: list[float] = whole.tolist() if is_whole else tree.cash

    def of_nodes(self) -> list[str | None]:
        """Return each node's profile, from the ends back. Past MOST_LISTED, all but the root's are None."""
        tree, cash, room = self._tree, self._cash, MOST_LISTED
        profiles: dict[int, Profile] = {END: {0.0: 1.0}}
        texts: dict[int, str] = {END: self._text(profiles[END])}
        for node in reversed(tree.order):
            branches = followed(tree, self._solution, node)
            if len(branches) == 1 and not cash[branches[0]]:
                after = tree.leads_to[branches[0]]
                profiles[node], texts[node] = profiles[after], texts[after]
                continue
            profile: Profile = {}
            for branch in branches:
                if len(profile) > room:
                    break
                amount, chance = cash[branch], tree.chances[branch]
                for total, share in profiles[tree.leads_to[branch]].items():
                    profile[total + amount] = profile.get(total + amount, 0.0) + chance * share
            room -= len(profile)
            if room < 0:
                break
            profiles[node], texts[node] = profile, self._text(profile)
        if 0 not in texts:
            texts[0] = self.of_node(0)
        return list(map(texts.get, range(len(tree.nodes))))

    def of_node(self, node: int) -> str:
        return self._forward(node, 0.0)

    def of_branch(self, branch: int) -> str:
        """Return the profile of taking one branch, with its own cash."""
        return self._forward(self._tree.leads_to[branch], self._cash[branch])

    def _forward(self, start: int, received: float) -> str:
        totals, shares, _ = grouped(added_up(self._stages(start, received)))
        return self._text(dict(zip(totals.tolist(), shares.tolist(), strict=True)))

    def _stages(self, start: int, received: float) -> Stages:
        """Carry the cash so far down every path that the best plan can take, and return each stage's totals.

        A stage ends at a node that every path goes through. What follows does not depend on it, so the cash starts
        again from 0 there, and a long series of gambles carries little.
        """
        tree, cash, chances, leads_to = self._tree, self._cash, self._tree.chances, self._tree.leads_to
        few: dict[int, _Pairs] = defaultdict(list, {start: [(received, 1.0)]})
        many: dict[int, list[tuple[Array, Array]]] = defaultdict(list)
        finished: _Pairs = []
        sizes = []
        for node in [*tree.order, END]:
            if node not in few and node not in many:
                continue
            pairs, arrays = few.pop(node, []), many.pop(node, None)
            carried = _joined(pairs, arrays or []) if arrays or len(pairs) > _FEW else None
            if not few and not many:
                if carried:
                    pairs = list(zip(carried.totals.tolist(), carried.shares.tolist(), strict=True))
                finished += pairs
                sizes.append(len(pairs))
                pairs, carried = [(0.0, 1.0)], None
            elif carried is None and len(pairs) > 1:
                profile: Profile = {}
                for total, share in pairs:
                    profile[total] = profile.get(total, 0.0) + share
                pairs = list(profile.items())
            for branch in followed(tree, self._solution, node) if node != END else ():
                if carried:
                    arriving = many[leads_to[branch]]
                    arriving.append((carried.totals + cash[branch], carried.shares * chances[branch]))
                    if len(arriving) > _MOST_WAITING:
                        arriving[:] = [_joined([], arriving)[:2]]
                else:
                    for total, share in pairs:
                        few[leads_to[branch]].append((total + cash[branch], share * chances[branch]))
        return merged(*_columns(finished), np.array(sizes))

    def _text(self, profile: Profile) -> str:
        if len(profile) > MOST_OUTCOMES:
            totals, shares, _ = grouped(merged(np.array(list(profile)), np.array(list(profile.values()))))
            pairs = sorted(zip(totals.tolist(), shares.tolist(), strict=True))
        else:
            pairs = sorted(profile.items())
        unit = self._unit
        return f"Discrete({', '.join([f'{total / unit:.12g}: {share:.12g}' for total, share in pairs])})"


def _columns(pairs: _Pairs) -> tuple[Array, Array]:
    return np.array([total for total, _ in pairs]), np.array([share for _, share in pairs])


def _joined(pairs: _Pairs, arrays: list[tuple[Array, Array]]) -> Stages:
    """Return the totals that reach one node, as one stage."""
    if len(arrays) == 1 and not pairs:
        return Stages(*arrays[0], np.array([len(arrays[0][0])]))
    totals, shares = zip(*([*arrays, _columns(pairs)] if pairs else arrays), strict=True)
    stage = merged(np.concatenate(totals), np.concatenate(shares))
    return grouped(stage) if len(stage.totals) > MOST_CARRIED else stage
