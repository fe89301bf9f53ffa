"""Every learner that applies, with its defaults and tuned, on the field's problems."""

OURS = "AdaptiveOPGD"
#: They are told the response or seek another point, so they are no rivals.
NO_RIVALS = (OURS, "SGM", "RSGM", "RRM")
