"""Data drawn from a known graph must give that graph back."""

import math
from itertools import combinations, product

import numpy as np
import pytest

from benchmarks._graphs import equivalence_class, skeleton_f1, wrong_arrows
from benchmarks._networks import generate, sample
from xlfuncs.engine.networks.inference.contraction import plan
from xlfuncs.engine.networks.learning import imputation, pruning
from xlfuncs.engine.networks.learning.scores import MOST_PARENTS, MOST_TABLE_ROWS, Scorer, regret
from xlfuncs.engine.networks.learning.structure import learn_parents

COLLIDER = [(), (), (0, 1), (2,), (3,)]


def noisy(rng, column, flips=0.1):
    return column ^ (rng.random(len(column)) < flips)


def collider(rng, rows=3000):
    a, b = rng.integers(2, size=(2, rows))
    c = noisy(rng, a | b)
    d = noisy(rng, c)
    return np.array([a, b, c, d, noisy(rng, d)])


def blanked(rng, codes, share):
    return np.where(rng.random(codes.shape) < share, -1, codes)


@pytest.mark.parametrize("share", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_a_collider_and_the_chain_below_it_are_recovered(seed, share):
    rng = np.random.default_rng(seed)
    assert learn_parents(blanked(rng, collider(rng), share), [2] * 5) == COLLIDER


def test_the_same_table_gives_the_same_graph_and_is_left_alone():
    network = generate(20)
    codes = blanked(np.random.default_rng(0), sample(network, 500, 0), 0.1)
    before, sizes = codes.copy(), [len(node.states) for node in network.nodes]
    assert learn_parents(codes, sizes) == learn_parents(codes, sizes)
    assert (codes == before).all()


def test_a_wide_network_is_recovered_from_reversed_columns():
    network = generate(200, seed=5)
    learned = learn_parents(sample(network, 3000, 0)[::-1], [len(node.states) for node in network.nodes][::-1])
    true = [[199 - parent for parent in node.parents] for node in network.nodes][::-1]
    assert skeleton_f1(learned, true) > 0.9


@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_unrelated_columns_get_hardly_any_arrows_however_blank(share):
    rng = np.random.default_rng(1)
    codes = rng.integers(3, size=(20, 2000))
    codes[:10] = blanked(rng, codes[:10], share)
    assert sum(map(len, learn_parents(codes, [3] * 20))) <= 1


def test_a_pure_interaction_is_found_among_noise():
    rng = np.random.default_rng(2)
    codes = rng.integers(2, size=(60, 1000))
    codes[30] = noisy(rng, codes[7] ^ codes[51])
    families = [{child, *parents} for child, parents in enumerate(learn_parents(codes, [2] * 60))]
    assert {7, 30, 51} in families


def test_constant_and_empty_columns_get_no_arrows():
    codes = collider(np.random.default_rng(0))
    idle = np.array([[0], [1], [-1]]).repeat(codes.shape[1], axis=1)
    assert learn_parents(np.vstack([codes, idle]), [2] * 5 + [1, 2, 2]) == [*COLLIDER, (), (), ()]


@pytest.mark.parametrize("shape", [(0, 5), (1, 5), (3, 0), (3, 1)])
def test_a_table_too_small_to_relate_anything_gives_no_arrows(shape):
    assert learn_parents(np.zeros(shape, int), [2] * shape[0]) == [()] * shape[0]


def test_one_cause_of_many_columns_is_linked_to_each():
    rng = np.random.default_rng(3)
    cause = rng.integers(2, size=1000)
    learned = learn_parents(np.array([*(noisy(rng, cause, 0.25) for _ in range(150)), cause]), [2] * 151)
    assert skeleton_f1(learned, [(150,)] * 150 + [()]) > 0.9


def test_tables_stay_small_enough_for_cells():
    causes = np.random.default_rng(4).integers(4, size=(7, 50_000))
    learned = learn_parents(np.vstack([causes, causes.sum(axis=0) > 10]), [4] * 7 + [2])
    assert 2 <= len(learned[7]) <= MOST_PARENTS
    assert 4 ** len(learned[7]) <= MOST_TABLE_ROWS


def test_a_tangled_graph_loses_its_idle_arrows_and_keeps_its_strong_ones():
    rng = np.random.default_rng(5)
    codes = [rng.integers(2, size=500)]
    for _ in range(199):
        codes.append(noisy(rng, codes[-1]))
    tangled = [[]] + [sorted({child - 1, *rng.integers(child, size=3).tolist()}) for child in range(1, 200)]
    pruned = pruning.prune(tangled, Scorer(np.array(codes), [2] * 200))

    def planned(graph):
        return plan(
            [(*parents, child) for child, parents in enumerate(graph)] + [(v,) for v in range(200)], [2] * 200, 1
        )

    assert planned(tangled) is None
    assert planned(pruned) is not None
    assert all(child - 1 in pruned[child] for child in range(1, 200))


def test_blanks_are_drawn_from_their_chance_given_the_rest_of_the_row():
    rng = np.random.default_rng(6)
    cause = rng.integers(2, size=20_000)
    codes = np.array([cause, noisy(rng, cause, 0.2)])
    blank = np.array([np.arange(20_000) < 5_000, np.zeros(20_000, bool)])
    imputation.redraw(codes, blank, [2, 2], [(), (0,)], 0)
    assert (codes[0] != codes[1])[:5_000].mean() == pytest.approx(0.2, abs=0.02)
    assert (codes[0] == cause)[5_000:].all()


@pytest.mark.parametrize("sizes", [[2, 3, 2, 4], [7, 6, 8, 5]])
def test_scoring_many_families_at_once_agrees_with_one_at_a_time(sizes):
    tally = Scorer(np.random.default_rng(7).integers(np.array(sizes)[:, None], size=(4, 333)), sizes)
    assert tally.extensions(0, [1], [2, 3]) == pytest.approx({other: tally.score(0, [1, other]) for other in (2, 3)})


def test_an_arrow_scores_the_same_in_either_direction():
    tally = Scorer(np.random.default_rng(8).integers([[2], [5]], size=(2, 100)), [2, 5])
    assert tally.score(0, []) + tally.score(1, [0]) == pytest.approx(tally.score(1, []) + tally.score(0, [1]))


def test_regret_is_close_to_its_definition():
    def total(rows):
        return sum(math.comb(rows, k) * (k / rows) ** k * (1 - k / rows) ** (rows - k) for k in range(rows + 1))

    # The recurrence of Kontkanen and Myllymäki (2007) carries the sum for two cells on to more.
    sums = [1, total(200)]
    for cells in range(1, 29):
        sums.append(sums[-1] + 200 / cells * sums[-2])
    assert regret(200, 30) - regret(200, 10) == pytest.approx(math.log(sums[29] / sums[9]), abs=0.05)


def test_the_yardstick_finds_the_185_classes_of_the_543_graphs_on_four_nodes():
    # Gillispie and Perlman (2001) counted them.
    classes = {}
    for order in product(range(4), repeat=4):
        links = [sorted(link, key=order.__getitem__) for link in combinations(range(4), 2)]
        for kept in product([False, True], repeat=6):
            graph = tuple(
                tuple(a for (a, b), keep in zip(links, kept, strict=True) if keep and b == child) for child in range(4)
            )
            classes.setdefault(frozenset(equivalence_class(graph).items()), set()).add(graph)
    assert (len(classes), sum(map(len, classes.values()))) == (185, 543)
    for marks, graphs in classes.items():
        for link, head in marks:
            heads = {child for graph in graphs for child in link if link - {child} <= set(graph[child])}
            assert heads == (set(link) if head is None else {head})
    assert wrong_arrows([(), (0,), (1,)], [(1,), (2,), ()]) == 0
    assert wrong_arrows([(), (0,), (1,)], [(), (0, 2), ()]) == 2


@pytest.mark.parametrize(("columns", "rows", "states"), [(20, 2000, 100), (200, 40, 3), (10, 15, 3)])
def test_noise_with_few_rows_for_its_size_gets_hardly_any_arrows(columns, rows, states):
    codes = np.random.default_rng(9).integers(states, size=(columns, rows))
    assert sum(map(len, learn_parents(codes, [states] * columns))) <= columns / 10
