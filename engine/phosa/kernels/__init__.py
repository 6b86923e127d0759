"""Compiled geometry routines, each written once for the CPU and CUDA."""
