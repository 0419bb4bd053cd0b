gmm:
  TrainWorld:
    components: 1024
    iterations: 10
  TrainTarget:
    adapt: [means]
    relevance: 16
  ComputeTest: {}
  ComputeNorm:
    method: none
  WindowTest:
    window: 101
    hop: 1
