"""The plan of the four-class split: which pairs of entries must be visited, in which pieces.

A solution's best class gives its *leader*, and its next best its *runner-up*. Runners-up are taken
in runs, best first. All scores here count from the classes' offsets, and `best` is the one to beat.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lightslab.search.exact.split.classes import CLASSES
from lightslab.search.exact.split.pieces import Probe, SplitTables
from lightslab.search.exact.split.probes import probe_seconds
from lightslab.search.exact.split.tails import count_above
from lightslab.search.exact.transform.walsh import Scores

LONGEST_RUN = 1 << 18
_RUNS_PER_DOUBLING = 8  # when probing, which gains nothing from the order within a run
_SETUP_PAIRS = 40  # laying out an entry for scoring costs as much as scoring this many pairs


class RunnersUp(NamedTuple):
    """Some runners-up of the class `second`, and the range of their scores."""

    second: int
    positions: slice
    highest: int
    lowest: int

    @property
    def length(self) -> int:
        return int(self.positions.stop - self.positions.start)


class Leaders(NamedTuple):
    """The leaders of one piece, and how it finds their good pairs."""

    positions: slice
    probes: tuple[Probe, ...]
    seconds: float  # estimated


class PairPlan:
    def __init__(
        self, tables: SplitTables, words_per_pair: int, run_length: int, piece_seconds: float
    ) -> None:
        self._tables, self._scored, self._model = tables, tables.scored, tables.model
        self._run_length, self._piece_seconds = run_length, piece_seconds
        self._pair_seconds = words_per_pair * tables.model.pair_word_seconds
        self._is_probing = any(tables.probed_count(each) for each in CLASSES)
        self._second_floors: dict[tuple[int, int], int] = {}

    def stored_runs(self, seconds: list[int]) -> list[RunnersUp]:
        """Every stored entry of these classes, best first. This does not depend on `best`."""
        tails = self._tables.tails
        runs = [run for each in seconds for run in self.runs(each, tails[each].stored.scores)]
        return sorted(runs, key=lambda run: -run.highest)

    def runs(self, second: int, scores: Scores) -> Iterator[RunnersUp]:
        """Cut descending scores, in their own table's terms, into runs."""
        offset, begin = self._scored[second].offset, 0
        while begin < len(scores):
            if self._is_probing:  # up to where the score changes, so that bounds on runs are tight
                length = self._model.first_run + begin // _RUNS_PER_DOUBLING
                last = min(len(scores), begin + length) - 1
                end = min(begin + LONGEST_RUN, count_above(scores, int(scores[last]) - 1))
            else:
                end = min(len(scores), begin + min(self._run_length, self._model.first_run + begin))
            highest, lowest = int(scores[begin]) - offset, int(scores[end - 1]) - offset
            yield RunnersUp(second, slice(begin, end), highest, lowest)
            begin = end

    def second_floor(self, second: int, best: int) -> int:
        """What an entry must exceed to be a better solution's runner-up, in its table's terms."""
        if (second, best) not in self._second_floors:
            own = self._scored[second]
            scores = range(-self._tables.tails[second].table.bound - own.offset, own.top + 1)
            hopeless = bisect_left(scores, True, key=partial(self._may_win, second, best))
            self._second_floors[second, best] = scores.start + hopeless - 1 + own.offset
        return self._second_floors[second, best]

    def _may_win(self, second: int, best: int, score: int) -> bool:
        firsts = (each for each in CLASSES if each != second)
        totals = (self._scored[c].top + self._without_first(c, second, score) for c in firsts)
        return max(totals) > best

    def first_floor(self, first: int, run: RunnersUp, best: int) -> int:
        """What an entry must exceed to lead a run, in its own table's terms."""
        to_lead = run.lowest + self._tables.lead(first, run.second) - 1
        to_win = best - self._without_first(first, run.second, run.highest)
        return max(to_lead, to_win) + self._scored[first].offset

    def _without_first(self, first: int, second: int, score: int) -> int:
        """The most that three classes can add up to, when the best of them has this score."""
        others = (own for c, own in enumerate(self._scored) if c not in (first, second))
        return score + sum(min(score, own.top) for own in others)

    def leader_ranges(
        self, first: int, scores: Scores, run: RunnersUp, best: int, begin: int = 0
    ) -> Iterator[Leaders]:
        """Divide among pieces those leaders, of descending `scores`, that may win with a run."""
        offset = self._scored[first].offset
        end = count_above(scores, self.first_floor(first, run, best))
        # The lower a leader, the more the other two classes must give, and the fewer probes it
        # takes to find the pairs for which they do. These are the leaders at which that changes.
        changes = [best - run.highest - needed for needed in self._probe_limits(first, run)]
        stops = sorted({end, *(min(end, count_above(scores, each + offset)) for each in changes)})
        for stop in stops:
            while begin < stop:
                to_make_up = best - run.highest - (int(scores[begin]) - offset)
                leaders = self._first_range(first, run, begin, stop, to_make_up)
                yield leaders
                begin = leaders.positions.stop

    def _probe_limits(self, first: int, run: RunnersUp) -> tuple[int, ...]:
        """How much the other two classes must have to make up, for one probe to do, and for two."""
        if not self._is_probing:
            return ()
        third, fourth = self._tables.others(first, run.second)
        lowest = self._tables.lowest_probe(third)
        most_of_fourth = min(run.highest, self._scored[fourth].top)
        return lowest + most_of_fourth, lowest + self._tables.lowest_probe(fourth)

    def _probes(self, first: int, run: RunnersUp, to_make_up: int) -> tuple[Probe, ...]:
        """Probes that find every pair whose other two classes add up to more than `to_make_up`."""
        if not self._is_probing:
            return ()
        third, fourth = self._tables.others(first, run.second)
        lowest = self._tables.lowest_probe(third)
        for_one, for_two = self._probe_limits(first, run)
        if to_make_up >= for_one:
            return (Probe(third, lowest + to_make_up - for_one),)
        if to_make_up >= for_two:  # two scores can exceed a sum only if one exceeds its part
            part = lowest + (to_make_up - for_two) // 2
            return Probe(third, part), Probe(fourth, to_make_up - part)
        return ()

    def _first_range(
        self, first: int, run: RunnersUp, begin: int, stop: int, to_make_up: int
    ) -> Leaders:
        """The first of the equal pieces into which these leaders fall, by the quicker technique."""
        probes = self._probes(first, run, to_make_up)
        seconds = self._seconds(first, run, stop - begin, probes)
        if probes and (by_scoring := self._seconds(first, run, stop - begin, ())) < seconds:
            probes, seconds = (), by_scoring
        piece_count = 1 + int(seconds / self._piece_seconds)
        least = max(1, self._run_length // len(self._tables.maps[first]))
        count = min(stop - begin, max(least, -(-(stop - begin) // piece_count)))
        return Leaders(
            slice(begin, begin + count), probes, self._seconds(first, run, count, probes)
        )

    def _seconds(self, first: int, run: RunnersUp, count: int, probes: tuple[Probe, ...]) -> float:
        tables = self._tables
        leaders = count * len(tables.maps[first])
        repeats = 1 << tables.classes.free_count(first, run.second)
        if probes:
            wanted = (tables.probed_count(probe.which) for probe in probes)
            return repeats * sum(
                probe_seconds(leaders, run.length, each, self._model) for each in wanted
            )
        pair_count = leaders * run.length + _SETUP_PAIRS * (leaders + run.length)
        return repeats * pair_count * self._pair_seconds

    def run_seconds(self, run: RunnersUp, best: int) -> float:
        """Roughly how long all the pieces of a run take, with the stored leaders."""
        firsts = (each for each in CLASSES if each != run.second)
        tails = self._tables.tails
        return sum(
            leaders.seconds
            for first in firsts
            for leaders in self.leader_ranges(first, tails[first].stored.scores, run, best)
        )
