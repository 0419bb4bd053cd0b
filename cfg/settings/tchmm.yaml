tchmm:
  NormFeat:  # the paper's 39 MFCC: 12 cepstra and energy, with deltas and double deltas, less the file's mean
    columns: 0-11,19-31,39-51,59
    variance: false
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
