"""Orders, and the ledger that records what was paid for them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    order_id: int
    cents: int


@dataclass
class Ledger:
    entries: list[Entry] = field(default_factory=list)

    def charge(self, order_id: int, cents: int) -> None:
        if cents <= 0:
            raise ValueError("a charge must be positive")
        self.entries.append(Entry(order_id, cents))

    def balance(self, order_id: int) -> int:
        # TODO: keep a running total, since this reads the whole ledger
        return sum(entry.cents for entry in self.entries if entry.order_id == order_id)
