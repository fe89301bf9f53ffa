"""Fair comparisons of learners. `opgd.compare` and the workflow both use these parts."""
