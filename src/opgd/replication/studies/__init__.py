"""What goes beyond the paper. Each study is a package of three steps, so that a new label or
threshold reruns no computation: `compute` writes the study's table and its findings, from which
`judge` writes the verdicts and `draw` the figure.
"""
