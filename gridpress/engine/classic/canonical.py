"""The canonical form of a classic grid, as docs/python-api.md defines it. It must never change.

Weights that no disguise can alter put most lines in order, so only ties are searched.
"""

from itertools import permutations

from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct

_ORDERS_OF_THREE = tuple(index for order in permutations(range(3)) for index in order)
_MOST_ORDERS = 6**4

_new_tallies = local(array(4, 10))
_new_labels = local(array(10))


@struct
class Orders:
    """The ways to arrange the rows, or the columns, by rising weight."""

    weights: Row = array(9)
    count: int
    lines: Rows = array(_MOST_ORDERS, 9)


@struct
class Triples:
    count: int
    orders: Rows = array(6, 3)


@struct
class Canon:
    values: Row = array(81)
    least: Row = array(81)
    rows: Orders
    columns: Orders


_new_triples = local(array(4, of=Triples))


@kernel
def _weigh(canon: Canon) -> None:
    tallies = _new_tallies()
    in_row, in_column, in_box, of_value = tallies[0], tallies[1], tallies[2], tallies[3]
    for index in range(9):
        in_row[index] = in_column[index] = in_box[index] = of_value[index + 1] = 0
        canon.rows.weights[index] = canon.columns.weights[index] = 0
    for row in range(9):
        for column in range(9):
            value = canon.values[9 * row + column]
            in_row[row] += value > 0
            in_column[column] += value > 0
            in_box[row // 3 * 3 + column // 3] += value > 0
            of_value[value] += 1
    of_value[0] = 0
    for row in range(9):
        for column in range(9):
            alike = of_value[canon.values[9 * row + column]]
            near = in_row[row] * in_column[column] + in_box[row // 3 * 3 + column // 3]
            canon.rows.weights[row] += near * alike * alike
            canon.columns.weights[column] += near * alike * alike


@kernel
def _sort_three(weights: Row, start: int, triples: Triples) -> None:
    """Every order of three neighbours in which their weights do not fall."""
    triples.count = 0
    for index in range(0, 18, 3):
        order = triples.orders[triples.count]
        for place in range(3):
            order[place] = start + _ORDERS_OF_THREE[index + place]
        triples.count += weights[order[0]] <= weights[order[1]] <= weights[order[2]]


@kernel
def _list_orders(orders: Orders) -> None:
    triples, totals, weights = _new_triples(), _new_labels(), orders.weights
    orders.count = 1
    for band in range(3):
        totals[band] = weights[3 * band] + weights[3 * band + 1] + weights[3 * band + 2]
        _sort_three(weights, 3 * band, triples[band])
        orders.count *= triples[band].count
    bands = triples[3]
    _sort_three(totals, 0, bands)
    orders.count *= bands.count
    for number in range(orders.count):
        # The number's figures, in mixed bases, choose the order of the bands and within each.
        rest = number // bands.count
        for place in range(3):
            within = triples[bands.orders[number % bands.count][place]]
            for line in range(3):
                orders.lines[number][3 * place + line] = within.orders[rest % within.count][line]
            rest //= within.count


@kernel
def _try(canon: Canon, across: Row, down: Row, across_stride: int) -> None:
    """Read the grid in one arrangement, relabelled, and keep it if it is the least so far."""
    labels = _new_labels()
    for value in range(10):
        labels[value] = 0
    used, is_less = 0, False
    for line in range(9):
        for place in range(9):
            value = canon.values[across[line] * across_stride + down[place] * (10 - across_stride)]
            is_new = (value != 0) & (labels[value] == 0)  # No processor could predict it.
            used += is_new
            labels[value] += used * is_new
            if not is_less:
                if labels[value] > canon.least[9 * line + place]:
                    return
                is_less = labels[value] < canon.least[9 * line + place]
            canon.least[9 * line + place] = labels[value]


@entry
def find_least(canon: Canon) -> None:
    _weigh(canon)
    _list_orders(canon.rows)
    _list_orders(canon.columns)
    canon.least[0] = 10
    for row_order in range(canon.rows.count):
        for column_order in range(canon.columns.count):
            rows, columns = canon.rows.lines[row_order], canon.columns.lines[column_order]
            _try(canon, rows, columns, 9)
            _try(canon, columns, rows, 1)
