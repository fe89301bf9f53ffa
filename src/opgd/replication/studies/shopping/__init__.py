"""Four learners in a market whose demand makes economic sense."""
