from msgspec import Struct


class DepthReading(Struct):
    pass
