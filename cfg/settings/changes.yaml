changes:
  SpliceSpeakers:
    takeovers: 3
    seconds: 20
  ComputeMetrics:
    lock-after: 3
  MakeReport:
    lock-after: 3
