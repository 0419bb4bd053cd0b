"""Speaker recognition. Import what you need from its module: the packages themselves load nothing."""

__version__ = "0.1.0"
