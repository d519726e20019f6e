from msgspec import Struct


class ChainsReading(Struct):
    pass
