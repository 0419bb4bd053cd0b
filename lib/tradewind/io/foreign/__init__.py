"""Other toolkits' files: Kaldi, HTK, SPro, ALIZE, NIST, BOSARIS and SIDEKIT."""
