"""How well each reading of the paper's demand fit does, over a range of ridges."""

SQUARE_POINTS = 200  # along each axis, at which the sign of demand is read
OTHER_MARKET = "The published Figure 3 is about another route or other companies."
