# It also says whether typed text such as 010 or NO is a number, a truth value or a name.
# A learner's and a game's own settings are checked by building them.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0}
  rides:
    type: [string, array]
    minLength: 1
    minItems: 1
    items: &text {type: string, minLength: 1}
  batch_size: &count {type: integer, minimum: 1}
  points_per_decade: {type: integer, minimum: 1, maximum: 1000}
  resamples: {type: integer, minimum: 100, maximum: 100000}
  sample_scale: &positive {type: number, exclusiveMinimum: 0}

  experiments:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [series]
      properties:
        <<: &run
          game:
            type: object
            properties: {name: *text, file: *text, reads: {type: array, items: *text}}
            minProperties: 1
            arguments: true # the other keys reach the game's function as they were typed
          steps: &length {type: [integer, "null"], minimum: 10}
          samples: *length
          grid:
            type: [object, "null"]
            patternProperties: {'^game\.': {arguments: true}}
          seeds: {type: integer, minimum: 2, maximum: 1000000}
          batch_size: *count
          stream: *text
          reference: {type: boolean}
          measure:
            type: object
            properties:
              name: {enum: [epoch, matrix_error, power_norm_error, loss_norm_error]}
        tune: {type: [integer, "null"], minimum: 1, maximum: 1000000}
        metric: {enum: [error, gain, regret, null]}
        along: {enum: [samples, iteration, null]}
        study: &study
          enum: [league, narang, bandit, dfo, horizon, bounds, readings, fit_quality, audit, shopping, routes, uncertainty]
        series:
          type: object
          minProperties: 1
          propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
          additionalProperties:
            type: [object, "null"]
            properties:
              <<: *run
              learner:
                type: [string, object]
                minLength: 1
                additionalProperties: false
                required: [file, name]
                properties: {file: *text, name: *text, reads: {type: array, items: *text}}
              label: *text
              like: &run_name {type: string, pattern: "^[^/]+/[^/]+$"}

  panels:
    type: object
    additionalProperties: false
    properties:
      1a: &panel {type: array, minItems: 1, uniqueItems: true, items: *run_name}
      1b: *panel
      2a: *panel
      2b: *panel

  claims:
    type: object
    additionalProperties: false
    properties:
      level: {type: number, minimum: 0.5, exclusiveMaximum: 1}
      slope_tolerance: *positive
      reading_error: *positive
      failure_error: *positive
      equilibrium_gain: *positive

  market:
    type: object
    additionalProperties: false
    properties:
      source: *text
      destination: *text
      companies: {type: array, minItems: 2, maxItems: 2, uniqueItems: true, items: *text}
      price_low: {type: number, minimum: 0}
      price_high: *positive
      price_step: *positive

  demand:
    type: object
    additionalProperties: false
    properties:
      reading: {enum: [observed, diagonal, grid]}
      ridge: *positive
      kernel_scale: *positive

  ride_file:
    type: object
    additionalProperties: false
    properties:
      columns:
        type: object
        additionalProperties: false
        properties:
          source: &headings {type: [string, array], minLength: 1, minItems: 1, items: *text}
          destination: *headings
          company: *headings
          price: *headings
          id: {type: [string, array, "null"], minItems: 1, items: *text}
      encoding: {type: [string, "null"]}
      separator: {type: [string, "null"], maxLength: 1, pattern: '^[\t\x01\x1f !#-~]$'}
      decimal: {enum: [".", ",", null]}

  kaggle:
    type: object
    additionalProperties: false
    properties:
      handle: {type: string, pattern: "^[^/]+/[^/]+/versions/[0-9]+$"}
      file: *text
      sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
      timeout: *positive
      attempts: *count
      facts:
        type: object
        additionalProperties: false
        properties:
          bytes: *count
          rows: *count
          company_rows: {type: object, additionalProperties: *count}
          routes: *count
          missing_prices: {type: integer, minimum: 0}
          route:
            type: object
            additionalProperties: false
            properties:
              source: *text
              destination: *text
              rows: *count
              mean_price: &numbers {type: object, additionalProperties: *positive}

  noise_arrays:
    type: object
    additionalProperties: false
    properties:
      steps: {type: integer, minimum: 2, maximum: 20}
      frequencies: {type: integer, minimum: 1, maximum: 256}
      kernel_scale: *positive
      a: *positive
      offset: {type: number, minimum: 0}
      noise: {type: number, minimum: 0}

  studies:
    type: array
    uniqueItems: true
    items: *study
  targets:
    type: object
    additionalProperties: false
    properties:
      narang_error: *positive
      bandit_error:
        type: object
        additionalProperties: false
        properties: {linear: *positive, sine: *positive}
      feature_gap: *positive
      shopping_fit: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      route_share: *share
      league:
        type: object
        additionalProperties: false
        properties:
          mean_ratio: *positive
          worst_ratio: *positive
          coverage: {type: array, minItems: 2, maxItems: 2, items: *share}
          width: *positive
          excess_risk: *positive

  league:
    type: object
    additionalProperties: false
    properties:
      suite: &problems
        type: array
        uniqueItems: true
        items:
          enum: [linear, cosine, tilted, sine, narang, price_war, logit3, price_shopping, cournot, logit8,
                 strategic_prediction, strategic_classification, one_class_responds, gaussian_pricing, quartic]
      problems: *problems
      samples: {type: integer, minimum: 2000}
      seeds: &two_or_more {type: integer, minimum: 2}
      interval_seeds: *two_or_more
      tune: {type: integer, minimum: 16}

  fit_quality:
    type: object
    additionalProperties: false
    properties:
      ridges: {type: array, minItems: 1, uniqueItems: true, items: *positive}
      folds: &several {type: integer, minimum: 2, maximum: 100000}

  audit:
    type: object
    additionalProperties: false
    properties:
      seeds: {type: integer, minimum: 2, maximum: 10000}
      response_points: *several
      outcome_width: *share

  routes:
    type: object
    additionalProperties: false
    properties:
      least_rides: *count
      least_routes: *several
      count_scale: *positive

  implied_demand: &resampling
    type: object
    additionalProperties: false
    properties:
      resamples: *several
  uncertainty: *resampling
