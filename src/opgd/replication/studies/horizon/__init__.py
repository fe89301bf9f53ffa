"""Kernel OPGD far beyond the paper's 10⁴ steps, through Fourier features."""
