"""The opinion workbench: text classification on any topic, after the Turkish paper."""
