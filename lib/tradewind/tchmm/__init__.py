"""Temporally co-located VQ and HMM (Meng and Juang). Equation numbers are that paper's."""
