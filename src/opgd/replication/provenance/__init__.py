"""How each result was made, and whether it would be made the same way today."""
