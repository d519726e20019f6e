"""The language processing and learning code that the analyses share.

Where a module has two variants of one thing, trained models or stored rows depend on each as it is.
"""
