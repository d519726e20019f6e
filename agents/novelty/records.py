from msgspec import Struct


class NoveltyReading(Struct):
    pass
