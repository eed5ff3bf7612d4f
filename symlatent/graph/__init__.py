"""Cuts, the two graphical conditions and families of graphs. This layer knows no numbers."""
