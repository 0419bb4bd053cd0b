"""Diagonal Gaussian mixtures: densities, statistics, EM, adaptation and scoring."""
