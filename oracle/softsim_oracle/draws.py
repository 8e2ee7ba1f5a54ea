"""Random draws, by SplitMix64 (spec 18.5)."""

from .geometry import Vec3, dot3

_WORD_MASK = (1 << 64) - 1
_UNIT = float.fromhex("0x1p-52")


class Generator:
    def __init__(self, *seeds: int) -> None:
        self._z = 0
        for seed in seeds:
            self._z = self.word() ^ (seed & _WORD_MASK)

    def word(self) -> int:
        z = self._z = (self._z + 0x9E3779B97F4A7C15) & _WORD_MASK
        y = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _WORD_MASK
        y = ((y ^ (y >> 27)) * 0x94D049BB133111EB) & _WORD_MASK
        return y ^ (y >> 31)

    def draw(self) -> float:
        """From -1 up to, but not including, 1."""
        return float(self.word() >> 11) * _UNIT - 1

    def ball(self) -> Vec3:
        """A point in the unit ball."""
        while True:
            v = self.draw(), self.draw(), self.draw()
            if dot3(v, v) <= 1:
                return v
