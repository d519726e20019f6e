from msgspec import Struct


class StoriesReading(Struct):
    pass
