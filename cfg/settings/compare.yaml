compare:  # the iterations are those of the ALIZE paper
  IvNorm.none: {method: none}
  IvNorm.efr: {method: efr, iterations: 2}
  IvNorm.sphnorm: {method: sphnorm, iterations: 3}
  PLDA: {}
  IvTest: {}
