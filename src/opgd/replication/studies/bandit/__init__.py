"""Bandit OPGD (section 3.3), compared per query of the environment."""
