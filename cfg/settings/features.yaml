# Settings are `stage: Tool: key: value`. `Tool --help` explains each key, and gives the defaults of those left out.
features:
  ExtractFeat:
    rate: 8000  # cfg/16k.yaml has the settings for wideband audio
    cepstra: 19  # with log energy, deltas and double deltas: 60 columns
  EnergyDetector:
    gaussians: 3
  LabelFusion: {}  # only where the protocol has a sides.lst
  NormFeat:
    method: file
