# The numbers that Zhu, Fang and Yang report in section 5. Their curves are in published_curves.csv.
seeds:
  1a: {linear_opgd: 20}
  1b: {kernel_opgd: 400}
  2a: {linear_opgd: 400, agm: 20, rsgm: 20}
  2b: {kernel_opgd: 400, linear_opgd: 20, agm: 20}
figure3:
  seeds: 10
  route: [Back Bay, Boston University]
  companies: [Lyft, Uber]
  linear_opgd: {price: [10.610581, 7.802483], revenue: [1251.447, 2556.880], social_cost: -2073.695}
  kernel_opgd: {price: [10.776331, 15.376748], revenue: [2208.374, 14512.855], social_cost: -13195.492}

# Each run as we read the paper; the report names any run that the config has changed.
runs:
  figure1a/linear_opgd:
    game: {name: linear, noise: 0.2}
    steps: 10000
    learner:
      learner: LinearOPGD
      step_size: {scale: 6, offset: 10}
      model_step: {scale: 6, offset: 10}
  figure1b/kernel_opgd:
    game: {name: cosine, noise: 0.2}
    steps: 10000
    learner:
      learner: KernelOPGD
      kernel: {kind: PeriodicSpline, order: 2, scale: 40}
      step_size: {scale: 6, offset: 10}
      model_step: {scale: 7, offset: 10, power: 0.75}
      ridge: {scale: 0.14285714285714285, offset: 10, power: 0.25}
  figure2a/linear_opgd:
    game: {name: linear, noise: 0.2}
    steps: 10000
    learner:
      learner: LinearOPGD
      step_size: {scale: 6, offset: 10}
      model_step: {scale: 6, offset: 10}
  figure2a/agm:
    game: {name: linear, noise: 0.2}
    steps: 10000
    learner:
      learner: AGM
      perturbation: 0.32
      step_size: {scale: 6, offset: 10}
      model_step: {scale: 6, offset: 10}
  figure2a/rsgm:
    game: {name: linear, noise: 0.2}
    steps: 10000
    learner:
      learner: RSGM
      step_size: {scale: 5, offset: 10}
  figure2b/linear_opgd:
    game: {name: cosine, noise: 0.2}
    steps: 1000
    learner:
      learner: LinearOPGD
      step_size: {scale: 4, offset: 10}
      model_step: {scale: 4, offset: 10}
  figure2b/agm:
    game: {name: cosine, noise: 0.2}
    steps: 1000
    learner:
      learner: AGM
      perturbation: 0.32
      step_size: {scale: 4, offset: 10}
      model_step: {scale: 4, offset: 10}
  figure3/linear_opgd:
    game: {name: rideshare, noise: 10, price_cost: 10}
    steps: 10000
    learner:
      learner: LinearOPGD
      step_size: {scale: 0.5, offset: 100000}
      model_step: {scale: 0.5, offset: 100000}
  figure3/kernel_opgd:
    game: {name: rideshare, noise: 10, price_cost: 10}
    steps: 10000
    learner:
      learner: KernelOPGD
      kernel: {kind: PeriodicSpline, order: 2, scale: 65}
      step_size: {scale: 0.1, offset: 200000}
      model_step: {scale: 7, offset: 200000, power: 0.75}
      ridge: {scale: 0.14285714285714285, offset: 200000, power: 0.25}
