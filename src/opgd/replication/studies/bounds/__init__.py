"""Measured errors against Theorem 4.9 and Lemmas 4.10, 4.18 and 4.21, under their own steps."""
