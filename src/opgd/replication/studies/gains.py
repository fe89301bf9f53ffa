"""What the companies could gain at some prices, and how the studies word it."""

from dataclasses import dataclass

from opgd.arrays import Array
from opgd.replication.outputs.verdicts import gain_share

WHY_AT_FLOOR = (
    "That happens when the price cost outweighs the demand, and says little about the learners."
)


@dataclass(frozen=True)
class Check:
    """Each company's numbers at some joint actions, each of shape (points, 2)."""

    price: Array
    revenue: Array
    gain: Array  #: from its best response, in money

    @property
    def gain_share(self) -> Array:
        return gain_share(self.gain, self.revenue)

    @property
    def worst_share(self) -> Array:
        return self.gain_share.max(axis=1)

    def cells(self, point: int, company: int) -> dict[str, float]:
        return {
            "price": self.price[point, company],
            "rival_price": self.price[point, 1 - company],
            "revenue": self.revenue[point, company],
            "best_response_gain": self.gain[point, company],
            "gain_share": self.gain_share[point, company],
        }


def money(value: float) -> str:
    """With at least three digits in any currency."""
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value + 0.0:.3g}"


def pair(values: Array) -> str:
    return f"({money(values[0])}, {money(values[1])})"
