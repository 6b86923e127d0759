"""The order of the pairs, the side that each run takes, and the choices so far."""

import random
from enum import Enum
from typing import NamedTuple

from phosa.formats.choices import Choice, Outcome, Study, Trial, add_choice, read_choices


class Answer(Enum):
    """As the judge sees it."""

    LEFT = "Left is better"
    EQUAL = "Equal"
    RIGHT = "Right is better"


class Pair(NamedTuple):
    trial: Trial
    first_on_left: bool

    def outcome(self, answer: Answer) -> Outcome:
        if answer is Answer.EQUAL:
            return Outcome.EQUAL
        return Outcome.BETTER if (answer is Answer.LEFT) == self.first_on_left else Outcome.WORSE


class Ballot:
    """The pairs judged earlier come first, as they were shown, so that the way back reaches them too."""

    def __init__(self, study: Study, chance: random.Random) -> None:
        self._file, self._choices = study.file, read_choices(study.file)
        trials = {each.key: each for each in study.trials}
        self.pairs = [Pair(trials.pop(key), each.first_on_left) for key, each in self._choices.items() if key in trials]
        self.place = len(self.pairs)  # past the last pair once all are judged
        self.pairs += [Pair(each, chance.random() < 0.5) for each in chance.sample(list(trials.values()), len(trials))]

    @property
    def pair(self) -> Pair | None:
        return self.pairs[self.place] if self.place < len(self.pairs) else None

    @property
    def judged(self) -> int:
        return sum(each.trial.key in self._choices for each in self.pairs)

    @property
    def answer(self) -> Answer | None:
        """To the pair on show."""
        if not (pair := self.pair) or not (choice := self._choices.get(pair.trial.key)):
            return None
        return next(each for each in Answer if pair.outcome(each) is choice.outcome)

    def choose(self, answer: Answer) -> None:
        """Raises `PhosaError`, and stays, if it cannot be recorded."""
        pair = self.pairs[self.place]
        choice = Choice(pair.trial.photo, pair.trial.key, pair.outcome(answer), pair.first_on_left)
        add_choice(self._file, choice)
        self._choices[choice.scenes] = choice
        self.place += 1

    def drop(self, pair: Pair) -> None:
        """One that cannot be shown."""
        self.place -= self.pairs.index(pair) < self.place
        self.pairs.remove(pair)
