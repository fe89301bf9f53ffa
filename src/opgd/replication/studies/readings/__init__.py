"""The other reading of each ambiguity in the paper, on the same draws as ours."""

#: By series: the other reading, and the panel and series of the published curve that tells.
OTHER_READINGS = {
    "noise_as_variance": ("N(0, 0.2) gives the variance", "1b", "kernel_opgd"),
    "perturbation_as_variance": ("AGM's N(0, 0.32) gives the variance", "2a", "agm"),
    "ridge_as_printed": ("Section 5.2's ridge is as printed", "1b", "kernel_opgd"),
    "bernoulli_response": ("The response is B3 times B3", "1b", "kernel_opgd"),
}
