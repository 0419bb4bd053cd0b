tables:  # Table 1's i-vectors. Tables 2 and 3 take the tchmm stage's settings, and all three its features.
  TrainWorld:
    iterations: 10
  TotalVariability:
    rank: 100
  WindowTest:
    hop: 10  # the paper's is 1, at ten times the cost
