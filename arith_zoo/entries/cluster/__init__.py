"""Seed sweeps and long evaluations on Dask."""
