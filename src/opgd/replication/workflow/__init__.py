"""What the Snakefile needs besides its rules."""
