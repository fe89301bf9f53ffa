# The settings of the `studies` target. They join those of config.yaml, in the same form.

studies: [league, narang, bandit, dfo, horizon, bounds, readings, fit_quality, audit, shopping, routes, uncertainty]

# What each study's findings are compared with.
targets:
  narang_error: 1e-3 # relative squared error of OPGD
  bandit_error: {linear: 1e-3, sine: 2e-3}
  feature_gap: 0.02 # between the mean curves of the Fourier and the exact form
  shopping_fit: 0.8 # the least R² of the price-shopping demand
  route_share: 0.5 # a claim holds in general if it does on more than this share of the routes
  league: # of AdaptiveOPGD
    mean_ratio: 0.5 # its squared error over the best published method's, as a geometric mean
    worst_ratio: 2 # and on any one game of the suite
    coverage: [0.9, 0.99] # of its 95% intervals
    width: 2 # of those, over what its real errors call for
    excess_risk: 0.003 # where one class responds

league:
  suite: [linear, cosine, sine, price_war, logit3, price_shopping, cournot, logit8]
  problems: [strategic_prediction, strategic_classification, one_class_responds, gaussian_pricing, quartic]
  samples: 20000
  seeds: 20 # of each learner's final runs
  interval_seeds: 60 # of AdaptiveOPGD, whose coverage needs more
  tune: 48 # the runs that each learner may spend on choosing its settings

fit_quality:
  ridges: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2] # demand.ridge is always tried as well
  folds: 5 # each leaves out every fifth price

audit:
  seeds: 200 # of each learner; the first are those of Figure 3
  response_points: 101 # on each best-response curve
  outcome_width: 0.1 # end points within this share of the window of each other are one outcome

routes:
  least_rides: 30 # of each company inside the window, before any scaling
  least_routes: 10 # for an answer
  count_scale: 1 # multiplies the counts, to let an excerpt stand in for its full data

uncertainty:
  resamples: 100 # of the rides; each is refitted and rerun

experiments:
  narang:
    study: narang
    game: {name: narang, own: 0.15, cross: 0.075}
    steps: 10000
    seeds: 20
    series:
      affine_opgd:
        label: Affine OPGD
        learner: AffineOPGD
        step_size: &narang_step {scale: 0.05, offset: 10}
        model_step: {scale: 2, offset: 50}
      agm: {label: AGM, learner: AGM, step_size: *narang_step, perturbation: 2}
      rsgm: {label: RSGM, learner: RSGM, step_size: *narang_step}
      derivative_free:
        label: Derivative-free
        learner: DerivativeFree
        step_size: {scale: 0.05, offset: 1000}
        radius: {scale: 5, power: 0}
      sgm: {label: SGM (oracle), learner: SGM, step_size: *narang_step}

  bandit_linear:
    study: bandit
    game: {name: linear, noise: 0.2}
    steps: 10000
    seeds: 20
    series:
      bandit:
        label: Bandit OPGD
        learner: BanditOPGD
        first_order: &linear_model
          learner: LinearOPGD
          step_size: {scale: 6, offset: 10}
          model_step: {scale: 24, offset: 100}
        loss_kernel: &loss_kernel {kind: Gaussian, bandwidth: [0.7, 0.7, 1.4]}
        loss_step: {scale: 40, offset: 1681, power: 2/3}
        loss_ridge: {scale: 1/40, offset: 1681, power: 1/3}
      features:
        label: Bandit OPGD, features
        like: bandit_linear/bandit
        loss_features: &landmarks {kind: Nystrom, landmarks: 128}
      theorem: &theorem_steps # Theorem 4.22 allows a < 1.22
        label: Bandit OPGD, theorem's a
        like: bandit_linear/bandit
        loss_step: {scale: 1.2, offset: 100}
        loss_ridge: {scale: 1/1.2, offset: 100}
      first_order: {<<: *linear_model, label: First-order OPGD}
      derivative_free: &derivative_free
        label: Derivative-free
        learner: DerivativeFree
        steps: 30000
        step_size: {scale: 1, offset: 20}
        radius: {scale: 0.5, offset: 1, power: 1/4}

  bandit_sine:
    study: bandit
    game: {name: sine, noise: 0.2}
    steps: 10000
    seeds: 20
    series:
      bandit:
        label: Bandit OPGD
        learner: BanditOPGD
        first_order: &kernel_model
          learner: KernelOPGD
          kernel: {kind: Gaussian, bandwidth: 0.5}
          step_size: {scale: 6, offset: 10}
          model_step: {scale: 20, offset: 441, power: 3/4}
          ridge: {scale: 1/20, offset: 441, power: 1/4}
        loss_kernel: *loss_kernel
        loss_step: {scale: 20, offset: 441, power: 2/3}
        loss_ridge: {scale: 1/20, offset: 441, power: 1/3}
      features:
        label: Bandit OPGD, features
        like: bandit_sine/bandit
        first_order: {features: *landmarks}
        loss_features: *landmarks
      theorem: {<<: *theorem_steps, like: bandit_sine/bandit}
      first_order: {<<: *kernel_model, label: First-order OPGD}
      derivative_free: *derivative_free
      no_response:
        label: Bandit OPGD, response model off
        like: bandit_sine/features
        first_order: {model_step: {scale: 0}}

  dfo_pricing:
    study: dfo
    game: {name: pricing, sensitivity: 0.1, renewal: 0.5}
    steps: 10000000
    seeds: 20
    series:
      dfo_0:
        label: DFO(0)
        learner: DFO
        forgetting: 0
        mixing: 0.5
        step_size: &pricing_step {scale: 0.10259856, offset: 1, power: 2/3} # 0.3 d^(-2/3)
        radius: &pricing_radius {scale: 130.76605, offset: 1, power: 1/6} # 100 d^(1/6)
        measure: {name: epoch}
      dfo_0.25: {label: DFO(0.25), like: dfo_pricing/dfo_0, forgetting: 0.25}
      dfo_0.5: {label: DFO(0.5), like: dfo_pricing/dfo_0, forgetting: 0.5}
      dfo_0.75: {label: DFO(0.75), like: dfo_pricing/dfo_0, forgetting: 0.75}
      dfo_gd: {label: DFO-GD, learner: DerivativeFree, step_size: *pricing_step, radius: *pricing_radius}
      sgd_gd: {label: SGD-GD, learner: RSGM, step_size: {scale: 50, offset: 1000}}

  dfo_regression:
    study: dfo
    game: {name: regression, renewal: 0.25}
    steps: 10000000
    seeds: 10
    series:
      dfo_0:
        label: DFO(0)
        learner: DFO
        forgetting: 0
        mixing: 0.75
        step_size: &regression_step {scale: 0.01, offset: 1, power: 2/3}
        radius: &regression_radius {scale: 20, offset: 1, power: 1/6}
      dfo_0.25: {label: DFO(0.25), like: dfo_regression/dfo_0, forgetting: 0.25}
      dfo_0.5: {label: DFO(0.5), like: dfo_regression/dfo_0, forgetting: 0.5}
      dfo_0.75: {label: DFO(0.75), like: dfo_regression/dfo_0, forgetting: 0.75}
      dfo_gd: {label: DFO-GD, learner: DerivativeFree, step_size: *regression_step, radius: *regression_radius}
      sgd_gd: {label: SGD-GD, learner: RSGM, step_size: {scale: 1, offset: 1000}}

  dfo_absolute: # Theorem D.1's own schedules
    study: dfo
    game: {name: regression, renewal: 0.25, absolute: true}
    steps: 10000000
    seeds: 10
    reference: false
    series:
      dfo_0:
        label: DFO(0)
        learner: DFO
        forgetting: 0
        mixing: 0.75
        step_size: {scale: 0.34199519, offset: 1, power: 3/4} # d^(-2/3)
        radius: {scale: 5, offset: 1, power: 1/6}
        measure: {name: epoch}
      dfo_0.5: {label: DFO(0.5), like: dfo_absolute/dfo_0, forgetting: 0.5}

  horizon_cosine:
    study: horizon
    seeds: 100
    series:
      exact: {like: figure1b/kernel_opgd}
      fourier: &fourier
        like: figure1b/kernel_opgd
        features: {kind: Fourier, frequencies: 16}
        steps: 1000000
        batch_size: 25

  horizon_tilted:
    study: horizon
    game: {name: tilted}
    seeds: 100
    series:
      exact: {like: figure1b/kernel_opgd}
      fourier: *fourier

  bounds_linear: # Theorem 4.9's steps for τ = 2 and uniform exploration
    study: bounds
    game: {name: linear, noise: 0.2}
    steps: 1000000
    seeds: 100
    series:
      linear_opgd:
        learner: LinearOPGD
        step_size: {scale: 1, offset: 185}
        model_step: {scale: 24, offset: 185}
        measure: {name: matrix_error}

  bounds_kernel: # Lemma 4.18's steps for γ = 1/2, with an `a` that it allows
    study: bounds
    steps: 100000
    seeds: 20
    reference: false
    series:
      cosine: # β = 2
        game: {name: cosine, noise: 0.2}
        learner: KernelOPGD
        kernel: {kind: PeriodicSpline, order: 2, scale: 40}
        features: {kind: Fourier, frequencies: 16}
        model_step: {scale: 0.3, offset: 10, power: 5/7}
        ridge: {scale: 1/0.3, offset: 10, power: 2/7}
        measure: {name: power_norm_error, response: cosine, gamma: 1/2}
      bernoulli: # β = 5/4
        like: bounds_kernel/cosine
        game: {name: bernoulli}
        model_step: {power: 7/11}
        ridge: {power: 4/11}
        measure: {response: bernoulli}

  bounds_loss: # Lemma 4.21's steps for β′ = 2 and κ′ = 1, with an `a` that it allows
    study: bounds
    game: {name: waves, noise: 1}
    steps: 100000
    seeds: 20
    reference: false
    series:
      bandit_opgd:
        learner: BanditOPGD
        first_order: {learner: LinearOPGD}
        loss_kernel: {kind: PeriodicSpline, order: 2, scale: 30}
        loss_features: {kind: Fourier, frequencies: 4}
        loss_step: {scale: 1.1, offset: 10, power: 2/3}
        loss_ridge: {scale: 1/1.1, offset: 10, power: 1/3}
        measure: {name: loss_norm_error}

  readings: # each on the same draws as the run that it is like
    study: readings
    series:
      noise_as_variance: {like: figure1b/kernel_opgd, game: {noise: 0.4472136}}
      perturbation_as_variance: {like: figure2a/agm, perturbation: 0.56568542}
      ridge_as_printed: {like: figure1b/kernel_opgd, ridge: {scale: 7}}
      bernoulli_response: {like: figure1b/kernel_opgd, game: {name: bernoulli}, reference: false}

  shopping:
    study: shopping
    # For 9,435 riders and a window of 20, both the noise and the price cost are the paper's 10.
    game: {name: shopping, noise_share: 10/9435, cost_share: 200/9435}
    steps: 10000
    seeds: 10
    reference: false # the study solves the game once for all four
    series:
      kernel_opgd:
        label: Kernel OPGD
        learner: KernelOPGD
        kernel: {kind: Gaussian, bandwidth: 0.3}
        step_size: &shopping_step {scale: 18.87, offset: 100} # 1e-4 × 9,435 × 20
        model_step: {scale: 100, offset: 500, power: 3/4}
        ridge: {scale: 1e-4, offset: 500, power: 1/4}
      linear_opgd:
        label: Linear OPGD
        learner: LinearOPGD
        step_size: *shopping_step
        model_step: {scale: 21.4, offset: 39.3}
      agm: {label: AGM, learner: AGM, step_size: *shopping_step, perturbation: 0.05}
      rsgm: {label: RSGM, learner: RSGM, step_size: *shopping_step}
