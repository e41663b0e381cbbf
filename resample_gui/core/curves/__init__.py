"""Curves with named parameters: their formulas, their least-squares fits and their profile intervals."""
