# Ride data → counts by price → fitted demand.


rule fetch_rides:
    """Find or download the ride data, and note its hash."""
    output:
        source="results/rides/source.json",
    log:
        "results/logs/fetch_rides.log",
    localrule: True
    params:
        step="rideshare.source:fetch",
        rides=lambda _: config["rides"],
        kaggle=kaggle_settings(),
        ride_file=config["ride_file"] if isinstance(config["rides"], list) else {},
    script:
        STEP


rule count_prices:
    """Count the rides by route, company and price."""
    input:
        source="results/rides/source.json",
    output:
        table="results/tables/price_counts.csv",
        summary="results/tables/data_summary.csv",
        counts="results/rides/counts.json",
    log:
        "results/logs/count_prices.log",
    resources:
        **sizes.counting(config, session.folder),
    params:
        step="rideshare.steps:count",
        market=config["market"],
        ride_file=config["ride_file"],
    script:
        STEP


rule fit_demand:
    """Fit each company's demand by kernel ridge regression."""
    input:
        counts="results/rides/counts.json",
    output:
        fitted="results/rides/demand.npz",
    log:
        "results/logs/fit_demand.log",
    params:
        step="rideshare.steps:fit",
        market=config["market"],
        demand=config["demand"],
        sample_scale=config["sample_scale"],
    script:
        STEP


rule fit_shopping:
    """Fit the demand of riders who compare prices."""
    input:
        counts="results/rides/counts.json",
        summary="results/tables/data_summary.csv",
    output:
        fitted="results/rides/shopping.json",
    log:
        "results/logs/fit_shopping.log",
    params:
        step="rideshare.shopping_fit:fit",
        market=config["market"],
        sample_scale=config["sample_scale"],
    script:
        STEP
