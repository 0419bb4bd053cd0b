"""From one vector a recording to scores: transforms, PLDA and the scorers."""
