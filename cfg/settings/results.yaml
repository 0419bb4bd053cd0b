results:
  ComputeMetrics: {}  # the report follows these too, such as {preset: sre10, by: [gender]}
  MakeReport: {}
