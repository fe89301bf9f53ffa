"""The 11-origin market of Narang et al., whose equilibrium has a closed form."""

OPGD = "narang/affine_opgd"
