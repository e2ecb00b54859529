# The workloads of `hpasim bench`. Saved baselines are compared on these, so a version never changes once released.
# Each series is later stretched so that its highest value is the peak that the manifests' range allows.
version: 1
workloads:
  steady:
    durationSeconds: 21600
    series: {load: [{constant: 1}, {noise: {sigma: 0.03, correlationSeconds: 120}}]}
  daily:
    durationSeconds: 172800
    series: {load: [{constant: 0.6}, {daily: {amplitude: 0.4}}, {noise: {sigma: 0.01, correlationSeconds: 300}}]}
  weekly:
    durationSeconds: 604800
    stepSeconds: 60
    series:
      load: [{constant: 0.55}, {daily: {amplitude: 0.25}}, {weekly: {amplitude: 0.15}}, {noise: {sigma: 0.02, correlationSeconds: 600}}]
  step:
    durationSeconds: 14400
    series: {load: [{constant: 0.4}, {step: {atSeconds: 3600, size: 0.6}}, {step: {atSeconds: 9000, size: -0.6}}]}
  slow-ramp:
    durationSeconds: 21600
    series:
      load: [{constant: 0.15}, {ramp: {fromSeconds: 1800, toSeconds: 9000, size: 0.85}}, {ramp: {fromSeconds: 12600, toSeconds: 19800, size: -0.85}}]
  steep-ramp:
    durationSeconds: 10800
    series:
      load: [{constant: 0.2}, {ramp: {fromSeconds: 1800, toSeconds: 2400, size: 0.8}}, {ramp: {fromSeconds: 6000, toSeconds: 6600, size: -0.8}}]
  flash-crowd:
    durationSeconds: 14400
    series:
      load: [{constant: 0.2}, {flashCrowd: {atSeconds: 3600, size: 0.8, rampSeconds: 120, holdSeconds: 600, decaySeconds: 1200}}]
  short-bursts:
    durationSeconds: 43200
    series: {load: [{constant: 0.4}, {bursts: {perHour: 4, size: 0.25, durationSeconds: 120}}]}
  batch-waves:
    durationSeconds: 86400
    series: {load: [{constant: 0.25}, {bursts: {perHour: 0.8, size: 0.2, durationSeconds: 1500}}]}
  noisy:
    durationSeconds: 43200
    series: {load: [{constant: 0.6}, {noise: {sigma: 0.12, correlationSeconds: 240}}]}
