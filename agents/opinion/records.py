from msgspec import Struct


class OpinionReading(Struct):
    pass
