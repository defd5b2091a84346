"""An evaluation's budget. A call's worst case is on the disk before it is sent, so a kill forgets no spending."""

import asyncio
import os
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path


class Purse:
    """For one event loop. Its file has an amount on each line, and their sum is what was spent."""

    def __init__(self, path: Path, budget: Decimal | None) -> None:
        self.spent, self.budget = Decimal(), budget
        self._path, self._reserved, self._settled = path, list[Decimal](), asyncio.Event()
        for line in path.read_text(errors="replace").split() if path.exists() else ():
            with suppress(InvalidOperation):
                self.spent += Decimal(line)

    async def reserve(self, worst: Decimal) -> bool:
        """Waits if only other calls' reservations stand in the way."""
        while self.budget is not None and self.spent + sum(self._reserved) + worst > self.budget:
            if self.spent + worst > self.budget:
                return False
            self._settled.clear()
            await self._settled.wait()
        self._write(worst)
        self._reserved.append(worst)
        return True

    def settle(self, worst: Decimal, cost: Decimal) -> None:
        self._reserved.remove(worst)
        self.spent += cost
        self._settled.set()
        self._write(cost - worst)

    def _write(self, amount: Decimal) -> None:
        if amount:
            with self._path.open("a") as file:
                print(f"\n{amount:f}", end="", file=file, flush=True)  # on a line of its own even after a torn one
                os.fsync(file.fileno())
