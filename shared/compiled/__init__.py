"""The only package that knows Numba. It gives the rest kernels, records and vectors."""
