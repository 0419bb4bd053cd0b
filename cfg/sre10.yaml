# The i-vector system of the ALIZE 3.0 paper, section 4: make SYSTEMS=ivector SPLIT=gender SETTINGS=cfg/sre10.yaml
# `make compare` with the same settings gives its Figure 3. The paper trains the world, T and the back end on different
# data: list those in world.lst, tv.lst and backend.lst. It gives no counts of EM iterations.
features:
  NormFeat:
    method: file
    variance: true
    columns: 0-18,20-50  # 19 cepstra, their deltas, delta energy and 11 double deltas
ivector:
  TrainWorld: {components: 2048}
  TotalVariability: {rank: 500, iterations: 10}
  IvNorm: {method: sphnorm, iterations: 3, shrinkage: 0}
  PLDA: &plda {speaker-rank: 400, channel-rank: 0, shrinkage: 0}
  IvTest: {scoring: plda}
  ComputeNorm: {method: none}
compare:
  IvNorm.efr: {shrinkage: 0}
  IvNorm.sphnorm: {shrinkage: 0}
  PLDA: *plda
results:
  ComputeMetrics: {preset: sre10}
  MakeReport: {preset: sre10}
