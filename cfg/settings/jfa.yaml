jfa:  # its world is that of `gmm`
  ComputeJFAStats: {}
  EigenVoice:
    rank: 10  # for a few hundred speakers, most recorded once; with thousands in several sessions each, try 300
    iterations: 5
  EigenChannel:
    rank: 40
    iterations: 5
  EstimateDMatrix: {}
  TrainTarget: {}
  ComputeTest:
    scoring: point-estimate
  ComputeNorm:
    method: none
