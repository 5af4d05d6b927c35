# yaml-language-server: $schema=schema.json
# The study at cluster scale: snakemake --profile profiles/slurm --configfile config/paper.yaml
seed: 2013
# The relative standard error of V and γ. Where m is near d it is costly, and some ask for less.
precision: 0.003
transfer_replicates: 500
delta: 0.05

experiments:
  sample_size:
    title: Linear task, growing sample
    population: &ordinary {kind: linear, points: 20000, dimension: 50}
    m: [500, 1000, 2000, 5000, 10000, 20000, 50000]
    lambda: [0.01, 0.1]
    transfer_replicates: 200
  ordinary:
    title: An ordinary linear task
    population: *ordinary
    m: [200, 10000]
    lambda: [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1]
    transfer_replicates: 200
  worst_case:
    title: Sphere, the hardest case for γ
    population: {kind: sphere, dimension: 1/lambda, directions: 4000}
    m: [10000]
    lambda: [0.001953125, 0.00390625, 0.0078125, 0.015625, 0.03125, 0.0625, 0.125, 0.25]
    clip: [auto]
    precision: 0.004
  rare_errors:
    title: A source that is rarely wrong
    population: {kind: rare_errors, probability: [1e-5, 1e-4, 1e-3, 0.01, 0.1]}
    m: [1000]
    lambda: [0.1]
    clip: [auto]
    max_replicates: 500000
    transfer_replicates: 200
  rare_leverage:
    title: A rare point of high leverage
    population: {kind: rare_leverage}
    m: [1000000]
    lambda: [1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3]
    clip: [none]
    precision: 0.0015
  crowded:
    title: As many features as points
    population: {kind: linear, points: 4000, dimension: 100, source_error: 0.3}
    m: &crowded_m [100]
    lambda: &crowded_lambda [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1]
    precision: 0.025
  crowded_plain:
    title: As many features as points, no source
    population: {kind: linear, points: 4000, dimension: 100, source_error: 0.3, use_source: false}
    m: *crowded_m
    lambda: *crowded_lambda
    clip: [none]
    precision: 0.025
  # Where an interval from one sample is at its weakest.
  heavy_tails:
    title: Heavy-tailed noise
    population: {kind: heavy_tails}
    m: [10, 20, 50, 100, 200]
    lambda: [1e-4, 1e-3, 0.01, 0.1, 1]
    clip: [none]
    precision: 0.03
  little_noise:
    title: Little noise
    population: {kind: linear, dimension: 20, spectrum: 0, noise: 0.05, source_error: 1}
    m: [10, 15, 20, 25, 40, 100]
    lambda: [1e-5, 1e-4, 1e-3, 0.01, 0.1]
    clip: [none]
    precision: 0.03
  tiny:
    title: Five points, enumerated
    population: {kind: linear, points: 5, dimension: 2}
    m: [2, 4, 12, 30]
    lambda: [0.01, 0.1, 0.5, 1, 10]
    clip: [auto, 0.3, none]
    replicates: exact

  diabetes_ridge:
    title: Diabetes, ridge source
    population: {kind: diabetes, model: ridge}
    m: &real_m [5, 10, 15, 20, 30, 50, 100]
    lambda: &diabetes_lambda [1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
    precision: 0.01
    max_replicates: 500000
  diabetes_tree:
    title: Diabetes, tree source
    population: {kind: diabetes, model: tree}
    m: *real_m
    lambda: *diabetes_lambda
    precision: 0.01
    max_replicates: 500000
  digits_related:
    title: Digits, related source
    population: {kind: digits, source_digits: [2, 7], target_digits: [6, 4]}
    m: *real_m
    lambda: &digits_lambda [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1]
    precision: 0.015
    max_replicates: 200000
  digits_unrelated:
    title: Digits, unrelated source
    population: {kind: digits, source_digits: [3, 8], target_digits: [5, 9]}
    m: *real_m
    lambda: *digits_lambda
    precision: 0.015
    max_replicates: 200000

search:
  m: [2, 3, 4, 6, 8, 12]
  points: 4
  evaluations: 50000

style:
  dpi: 300
  formats: [svg]

figures:
  01_against_m: {kind: against_m, experiments: [sample_size], lambda: 0.1}
  02_against_lambda:
    kind: against_lambda
    experiments: [worst_case, ordinary]
    note: >-
      The sphere is no worst case for V: its losses hardly vary, so V rises as λ falls, but far
      below the sharpened bound.
  03_against_source_risk: {kind: against_source_risk, experiments: [rare_errors]}
  04_correction_map: {kind: correction_map, experiments: [worst_case]}
  05_transfer:
    kind: transfer
    experiments: [diabetes_ridge, diabetes_tree, digits_related, digits_unrelated]
  06_overview: {kind: overview, experiments: [ordinary], clip: none}
  07_pointwise_error: {kind: pointwise_error, experiments: [ordinary], m: 200}
  08_proof_steps: {kind: proof_steps, experiments: [ordinary], m: 10000}
  09_truncation: {kind: truncation, experiments: [crowded, crowded_plain]}
  10_coverage: {kind: coverage, experiments: [sample_size], m: 50000, lambda: 0.1}
  11_defect: {kind: defect, experiments: [sample_size], m: 50000, lambda: 0.1}
  12_uniform_stability: {kind: uniform_stability, experiments: [sample_size], lambda: 0.1}
  13_tightness:
    kind: tightness
    experiments: [diabetes_ridge, diabetes_tree, digits_related, digits_unrelated]
  14_intervals:
    kind: intervals
    experiments: [diabetes_ridge, digits_related, little_noise, heavy_tails]
  15_negative_transfer:
    kind: negative_transfer
    experiments: [diabetes_tree, digits_unrelated]
