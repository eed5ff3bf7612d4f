"""Exact linear algebra on weights. It knows no cuts, so that ranks can be checked against them."""
