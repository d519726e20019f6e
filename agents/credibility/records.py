from msgspec import Struct


class CredibilityReading(Struct):
    opinions: list[float | None]  # one for each sentence; intake copies these two onto the sentences
    biases: list[float | None]
