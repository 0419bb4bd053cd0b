ivector:
  TrainWorld:
    components: 64
    iterations: 10
  ComputeStats: {}
  TotalVariability:
    rank: 400
    iterations: 5
  IvExtractor: {}
  IvNorm:
    method: efr
  PLDA: {}
  IvTest:
    scoring: plda
  ComputeNorm:
    method: none
