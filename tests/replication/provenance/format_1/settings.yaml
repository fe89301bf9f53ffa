rides: sample
resamples: 100
experiments:
  mine:
    game: {name: linear, noise: 1/5}
    steps: 10
    seeds: 2
    series:
      rsgm: {learner: RSGM}
