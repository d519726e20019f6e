"""Runs a spaCy pipeline's own weights on ONNX Runtime and NumPy. docs/reference/intake.md explains how."""
