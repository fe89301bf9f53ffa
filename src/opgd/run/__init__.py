"""Running a learner: the state, the step, many seeds at once, and a live system."""
