"""From what a user typed to checked settings, and from those to learners."""
