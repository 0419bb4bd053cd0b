"""Supervectors, nuisance attribute projection and support vector machines."""
