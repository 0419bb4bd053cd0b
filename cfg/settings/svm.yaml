svm:
  ModelToSv:
    kernel: kl  # or glds
    relevance: 4
  CovIntra:
    rank: 32
  NAPSV: {}
  Svm.train: {}
  Svm.score: {}
  ComputeNorm:
    method: none
