"""Limits on how long a search may run.

Seconds belong to the user. Steps are for choosing between methods, because a choice made by the
clock would give different output on different machines.
"""

from __future__ import annotations

from time import monotonic

from symlatent.errors import SymlatentError

DEFAULT_TIME_LIMIT = 10.0
LISTING_TIME_LIMIT = 60.0
"""For results that can be exponentially long, so that none fills the memory unasked."""


class OutOfBudgetError(SymlatentError):
    """A computation stopped early. Callers turn this into `undecided`, never into a verdict."""


class OutOfTimeError(OutOfBudgetError):
    """The time limit ran out."""


class OutOfStepsError(OutOfBudgetError):
    """One method used up its share of work. Another may still succeed."""


class Budget:
    """A deadline and an allowance of steps, a step being about a microsecond of work.

    >>> Budget(10).limited(steps=5).spend(6)
    Traceback (most recent call last):
    symlatent.budget.OutOfStepsError: the work set aside for this method ran out
    """

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds
        self._deadline = None if seconds is None else monotonic() + seconds
        self._steps: int | None = None

    def limited(self, *, steps: int) -> Budget:
        """A budget with the same deadline that also stops after `steps`."""
        share = Budget()
        share.seconds, share._deadline, share._steps = self.seconds, self._deadline, steps
        return share

    def spend(self, steps: int = 1) -> None:
        if self._deadline is not None and monotonic() > self._deadline:
            raise OutOfTimeError(f"the time limit of {self.seconds:g} s ran out")
        if self._steps is not None:
            self._steps -= steps
            if self._steps < 0:
                raise OutOfStepsError("the work set aside for this method ran out")


UNLIMITED = Budget()
