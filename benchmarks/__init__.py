"""Long runs. Start one from the repository's root: python -m benchmarks.NAME --help"""
