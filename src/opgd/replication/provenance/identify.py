"""The kinds of a user's code, by their keys in a record."""

from opgd.replication.provenance.user_code import UserCode
from opgd.replication.provenance.user_game import UserGame
from opgd.replication.provenance.user_learner import UserLearner

KINDS: dict[str, type[UserCode]] = {"game": UserGame, "learner": UserLearner}
