# How the paper is read. A placeholder such as {curve_1b_kernel_opgd[measured]} takes a number from
# this run's claims. `other` names the finding of the readings study that tries the other reading.
- says: The noise is N(0, 0.2).
  read: 0.2 is the standard deviation.
  evidence: >-
    Figure 1b then ends at {curve_1b_kernel_opgd[measured]}, against the published
    {curve_1b_kernel_opgd[published]}.
  other: noise_as_variance
- says: AGM's injected noise is N(0, 0.32).
  read: 0.32 is the standard deviation.
  evidence: >-
    AGM then ends at {curve_2a_agm[measured]}, against the published {curve_2a_agm[published]}.
  other: perturbation_as_variance
- says: Section 5.2 gives the ridge as 7/(t + 10)^(1/4), and section 5.1 as 1/(7 (t + 10)^(1/4)).
  read: section 5.1 holds for both.
  evidence: >-
    Figure 2b's kernel curve then ends at {curve_2b_kernel_opgd[measured]}, against the published
    {curve_2b_kernel_opgd[published]}.
  other: ridge_as_printed
- says: The kernel is 40·B₄.
  read: it is −40·B₄.
  evidence: >-
    A kernel is not negative at K(x, x), and 40·B₄ is {facts[printed_kernel]} there. The sign cancels
    only in a product of two.
  other: kernel_sign
- says: Section 5.1 names both B₃·B₃ and the cosine as the response.
  read: it is the cosine.
  evidence: >-
    Only the cosine cancels in the loss and gives the stated gradient. With it, Figure 1b's verdict
    is "{curve_1b_kernel_opgd[verdict]}".
  other: bernoulli_response
- says: The rideshare loss has a price cost of unstated weight.
  read: the weight is 10.
  evidence: >-
    From Figure 3's caption, total revenue plus social cost, over the sum of squared prices, is
    {facts[weights]} for its two results.
- says: Demand is a kernel regression on counts by price; neither the training points nor the ridge is given.
  read: >-
    by default the points are all pairs of prices at which each company has rides, which is the
    reading "observed". The other two are "diagonal", the pairs of equal prices, and "grid", all pairs.
    The data favour none of them.
  evidence: >-
    This run uses the reading "{facts[reading]}". Linear OPGD ends at the prices
    {price_linear_opgd_lyft[measured]} and {price_linear_opgd_uber[measured]}, against the published
    {price_linear_opgd_lyft[published]} and {price_linear_opgd_uber[published]}. At those prices a
    company can gain {nash_linear_opgd[measured]} times its revenue by deviating.
