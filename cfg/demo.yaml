# Small models, for the demo's few minutes of synthetic speech.
gmm:
  TrainWorld: {components: 64}
tchmm:
  TrainTCHMM: {states: 32, gaussians: 2}
