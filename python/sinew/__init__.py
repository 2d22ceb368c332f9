"""Sinew: array expressions that become fused OpenCL kernels."""
