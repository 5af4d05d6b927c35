# yaml-language-server: $schema=schema.json
# A study of seconds that passes through every stage. Its estimates are rough.
precision: 0.05
transfer_replicates: 100

experiments:
  ordinary:
    title: An ordinary linear task
    population: {kind: linear, points: 500, dimension: 5}
    m: [20, 80]
    lambda: [0.01, 0.1, 1]
  diabetes:
    title: Diabetes
    population: {kind: diabetes}
    m: [10, 40]
    lambda: [0.01, 0.1, 1]
  tiny:
    title: Four points, enumerated
    population: {kind: linear, points: 4, dimension: 2}
    m: [3]
    lambda: [0.1, 1]
    replicates: exact

search:
  m: [2]
  evaluations: 200

figures:
  against_m: {kind: against_m, experiments: [ordinary]}
  transfer: {kind: transfer, experiments: [diabetes]}
