"""Markov chains: where they settle, how they get there, and PageRank."""

from ._evolve import evolve
from ._pagerank import pagerank
from ._stationary import stationary_distribution

__all__ = ["evolve", "pagerank", "stationary_distribution"]
