"""The opinion workbench: text classification on any topic, after Göker and Tekedere (2017), "the paper"."""
