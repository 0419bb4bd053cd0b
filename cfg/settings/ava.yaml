ava:
  SplitSpeakers: {}
  EnergyDetector:
    method: causal
  NormFeat:  # 19 cepstra, with deltas of them and of the energy; none of these depends on the microphone's gain
    columns: 0-18,20-39
    method: none
  TrainTCHMM:
    states: 256
    context: 3
    gaussians: 4
  TrainTarget:
    adapt: [means, variances, weights]
    relevance: 16
  WindowTest:
    window: 101
    hop: 1
    min-speech: 0.3  # more than an abrupt noise or a tone can pass for
  MakeBundle: {}
  SetThresholds:
    false-accept: 0.01
