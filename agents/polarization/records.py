from msgspec import Struct


class PolarizationReading(Struct):
    pass
