"""Protocols and working folders: what the recipes start from."""
