# The paper's settings. docs/configuration.md explains each key, and config.schema.yaml checks them.
# A schedule {scale, offset, power} is scale / (t + offset) ** power, with power 1 by default.

seed: 0 # the master seed
rides: auto # auto, kaggle, sample, a path or a list of paths

experiments:
  figure1a:
    game: {name: linear, noise: 0.2}
    steps: 10000
    seeds: 20
    series:
      linear_opgd:
        learner: LinearOPGD
        step_size: {scale: 6, offset: 10}
        model_step: {scale: 6, offset: 10}

  figure1b:
    game: {name: cosine, noise: 0.2}
    steps: 10000
    seeds: 400
    series:
      kernel_opgd:
        learner: KernelOPGD
        kernel: {kind: PeriodicSpline, order: 2, scale: 40}
        step_size: {scale: 6, offset: 10}
        model_step: {scale: 7, offset: 10, power: 3/4}
        ridge: {scale: 1/7, offset: 10, power: 1/4}

  figure2a:
    game: {name: linear, noise: 0.2}
    steps: 10000
    seeds: 20
    series:
      linear_opgd:
        learner: LinearOPGD
        seeds: 400
        step_size: {scale: 6, offset: 10}
        model_step: {scale: 6, offset: 10}
      agm:
        learner: AGM
        perturbation: 0.32
        step_size: {scale: 6, offset: 10}
        model_step: {scale: 6, offset: 10}
      rsgm:
        learner: RSGM
        step_size: {scale: 5, offset: 10}

  figure2b:
    game: {name: cosine, noise: 0.2}
    steps: 1000
    seeds: 20
    series:
      linear_opgd:
        learner: LinearOPGD
        step_size: {scale: 4, offset: 10}
        model_step: {scale: 4, offset: 10}
      agm:
        learner: AGM
        perturbation: 0.32
        step_size: {scale: 4, offset: 10}
        model_step: {scale: 4, offset: 10}

  figure3:
    game: {name: rideshare, noise: 10, price_cost: 10}
    steps: 10000
    seeds: 10
    reference: false # the game has no single equilibrium to measure errors from
    series:
      linear_opgd:
        learner: LinearOPGD
        step_size: {scale: 0.5, offset: 100000}
        model_step: {scale: 0.5, offset: 100000}
      kernel_opgd:
        learner: KernelOPGD
        kernel: {kind: PeriodicSpline, order: 2, scale: 65}
        step_size: {scale: 0.1, offset: 200000}
        model_step: {scale: 7, offset: 200000, power: 3/4}
        ridge: {scale: 1/7, offset: 200000, power: 1/4}

  # Why some claims differ. These runs test causes, and no figure of the paper shows them.
  explanations:
    series:
      # The cosine game's own term, x² − x, as own_square · x² + own_linear · x.
      linear_no_constant:
        like: figure2b/linear_opgd
        game: {name: slipped, own_square: 1, own_linear: 0}
        seeds: 200
        reference: false
      linear_no_term:
        like: figure2b/linear_opgd
        game: {name: slipped, own_square: 0, own_linear: 0}
        seeds: 200
        reference: false
      agm_plus:
        like: figure2b/agm
        game: {name: slipped, own_square: 1, own_linear: 1}
        seeds: 200
        reference: false
      agm_reversed:
        like: figure2b/agm
        game: {name: slipped, own_square: -1, own_linear: 1}
        seeds: 200
        reference: false
      agm_long: {like: figure2a/agm, steps: 1000000}
      tilted: {like: figure1b/kernel_opgd, game: {name: tilted}, seeds: 100}

# The runs in each panel. A panel ends with its shortest run.
panels:
  1a: [figure1a/linear_opgd]
  1b: [figure1b/kernel_opgd]
  2a: [figure2a/linear_opgd, figure2a/agm, figure2a/rsgm]
  2b: [figure1b/kernel_opgd, figure2b/linear_opgd, figure2b/agm]

batch_size: 200 # seeds in one job; no result depends on it
points_per_decade: 20 # of recorded iterations, besides the round numbers
resamples: 2000 # of the bootstrap over seeds

claims:
  level: 0.99 # wider than the figures' 95%, because some thirty claims are judged at once
  slope_tolerance: 0.1
  reading_error: 0.02 # relative, of a published curve
  failure_error: 0.01 # a run that stalls above this squared error has failed
  equilibrium_gain: 0.01 # share of its revenue that a company may still gain at an equilibrium

market:
  source: Back Bay
  destination: Boston University
  companies: [Lyft, Uber]
  price_low: 5
  price_high: 25
  price_step: 0.5

demand:
  reading: observed # observed, diagonal or grid
  ridge: 1e-5
  kernel_scale: 65

sample_scale: 637976/64433 # the priced rides in the full data, over those in the bundled sample
implied_demand: {resamples: 1000} # of the rides, to test the fits against Figure 3's caption

ride_file:
  columns: {source: source, destination: destination, company: cab_type, price: price, id: id}
  encoding: null # null: detected
  separator: null
  decimal: null

kaggle:
  handle: brllrb/uber-and-lyft-dataset-boston-ma/versions/2
  file: rideshare_kaggle.csv
  sha256: 829f2ae6d6fc7806cad37622061ded01032387a2760b21b1cf50560926909ab7
  timeout: 30 # seconds without progress
  attempts: 3
  facts: # a file with another hash is accepted only if all of these hold
    bytes: 367383382
    rows: 693071
    company_rows: {Lyft: 307408, Uber: 385663}
    routes: 72
    missing_prices: 55095
    route:
      source: Back Bay
      destination: Boston University
      rows: 9435
      mean_price: {Lyft: 14.93, Uber: 13.22}

# The small regression of Tables 1 and 2.
noise_arrays: {steps: 5, frequencies: 8, kernel_scale: 40, a: 7, offset: 10, noise: 0.2}
