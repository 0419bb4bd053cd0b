ava:
  ExtractFeat:  # with every cepstrum, c0 included, the ensemble can recover the spectrum and take its own views of it
    frame-length: 0.04
    filters: 72
    high: 3900
    cepstra: 72
    deltas: 0
  EnergyDetector:
    method: causal
    new-shape: 18
  NormFeat:  # this only attaches the labels; the ensemble normalises for itself
    method: none
  SplitSpeakers:
    speakers: 100
  TrainEncoder: {}
  TrainEnsemble: {}
  TrainTarget: {}
  WindowTest:
    window: 101
    hop: 1
    min-speech: 0.3  # more than an abrupt noise or a tone can pass for
  MakeBundle: {}
  SetThresholds:
    false-accept: 0.01
