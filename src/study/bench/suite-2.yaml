# What version 2 adds to the workloads of suite.yaml. A version never changes once released.
# `reach` is the highest load, in multiples of the suite's peak.
whole-range:
  reach: 2
  generate:
    durationSeconds: 43200
    series:
      load: [{constant: 0.001}, {ramp: {fromSeconds: 3600, toSeconds: 18000, size: 0.999}}, {ramp: {fromSeconds: 25200, toSeconds: 39600, size: -0.999}}]
quiet-night:
  generate:
    durationSeconds: 28800
    series: {load: [{constant: 0.001}, {ramp: {fromSeconds: 27000, toSeconds: 27600, size: 0.999}}]}
deploy:
  disruptions: [{rollout: {atSeconds: 1800}}]
  generate:
    durationSeconds: 7200
    series: {load: [{constant: 1}]}
lost-zone:
  disruptions: [{podLoss: {atSeconds: 1800, share: 0.33, replacedAfterSeconds: 345}}]
  generate:
    durationSeconds: 7200
    series: {load: [{constant: 1}]}
office-hours:
  generate:
    durationSeconds: 1209600
    stepSeconds: 60
    series:
      load:
        - constant: 0.2
        - noise: {sigma: 0.005, correlationSeconds: 600}
        - flashCrowd: {atSeconds: 32400, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 118800, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 205200, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 291600, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 378000, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 464400, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 550800, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 637200, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 723600, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 810000, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 896400, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 982800, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 1069200, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 1155600, size: 0.8, rampSeconds: 180, holdSeconds: 28800, decaySeconds: 3600}
