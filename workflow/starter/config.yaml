experiments:
  prices:
    game: {file: game.py, noise: 1.0}
    samples: 5000 # for each agent, in each run
    seeds: 20
    tune: 12 # runs that a series may spend on its grid
    series:
      probe:
        label: Probe
        learner: {file: learner.py, name: Probe}
        grid: {step: [0.1, 0.4, 1.6]}
      adaptive: {label: AdaptiveOPGD, learner: AdaptiveOPGD}
      two_stage: {label: TwoStage, learner: TwoStage}
