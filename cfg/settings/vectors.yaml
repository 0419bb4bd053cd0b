vectors:
  IvNorm:
    method: efr
  PLDA: {}
  IvTest:
    scoring: plda
  ComputeNorm:
    method: none
