fusion:
  Calibrate:
    prior: 0.5
