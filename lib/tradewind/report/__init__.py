"""Figures for people: tables as text, plots, and the page that holds both."""
