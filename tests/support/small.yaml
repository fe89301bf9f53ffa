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
