# The real DAG at a small size.
rides: sample
batch_size: 4
resamples: 200
experiments:
  figure1a: {steps: 200, seeds: 4}
  figure1b: {steps: 200, seeds: 6}
  figure2a: {steps: 200, seeds: 4, series: {linear_opgd: {seeds: 4}}}
  figure2b: {steps: 100, seeds: 4}
  figure3: {steps: 200, seeds: 4}
  explanations:
    series:
      linear_no_constant: {seeds: 4}
      linear_no_term: null
      agm_plus: null
      agm_reversed: null
      agm_long: {steps: 400}
      tilted: null
implied_demand: {resamples: 50}
