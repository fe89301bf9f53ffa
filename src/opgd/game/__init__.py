"""A game: its action sets, its functions, and the checks made when it is built."""

from opgd.game.game import Game

__all__ = ["Game"]
