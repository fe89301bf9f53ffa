"""Intervals for prices and revenues: resample the rides, refit the demand, and run again."""

from opgd.replication.paper.published import LEARNERS, NAMES

METHODS = {learner: NAMES[learner] for learner in LEARNERS} | {"shopping_nash": "Shopping Nash"}
QUANTITIES = ("price", "revenue")
