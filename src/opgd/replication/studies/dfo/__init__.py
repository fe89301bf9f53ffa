"""DFO(λ) of Liu, Li and Wai: their pricing and regression results, and their two bounds.

`published_dfo.csv` holds the authors' stored ‖∇L‖², a mean of five runs (GitHub's Qiang-CU/DFO).
"""

#: The mean squared gradient over T epochs is bounded by a multiple of T^(−1/root).
ROOTS = {"dfo_pricing": 3, "dfo_absolute": 4}
