# Sized for about ten hours of background speech: few components leave each enough data for a high rank.
# With hundreds of hours, start from cfg/sre10.yaml.
ivector:
  TrainWorld:
    components: 32
    iterations: 10
  ComputeStats: {}
  TotalVariability:
    rank: 600
    iterations: 3
  IvExtractor: {}
  # A speaker's background recordings often share a session, so they understate its effect: trust them by half.
  IvNorm:
    method: sphnorm
    shrinkage: 0.5
  PLDA:
    shrinkage: 0.5
  IvTest:
    scoring: plda
  ComputeNorm:
    method: as
