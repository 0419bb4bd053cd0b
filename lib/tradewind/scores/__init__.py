"""Trials, their scores, and what is measured on them."""
