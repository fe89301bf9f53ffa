"""Measured errors against Lemma 4.10, Theorem 4.9 and Lemma 4.18, under their own step sizes."""
