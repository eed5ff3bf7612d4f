"""Verdicts and their evidence, built from the graph and algebra layers. It knows no files."""
