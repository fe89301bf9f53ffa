"""The parts of `AdaptiveOPGD`: its samples, its model of the game, and where it explores."""
