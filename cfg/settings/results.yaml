results:
  ComputeMetrics: {}
