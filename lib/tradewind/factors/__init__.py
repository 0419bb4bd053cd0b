"""Factor analysis of mean supervectors: total variability, i-vectors, JFA and LFA."""
