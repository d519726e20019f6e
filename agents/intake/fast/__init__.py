"""Runs a spaCy pipeline's own weights on ONNX Runtime and NumPy. docs/intake.md explains how."""
