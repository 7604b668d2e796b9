import asyncio
import threading

from halfwise.app.api.turns import Turns


def test_a_stuck_request_gives_up_its_place_and_a_failed_one_too():
    turns, freed = Turns(1), threading.Event()

    async def crowd():
        works = [lambda: 1 / 0, lambda: freed.wait(20), freed.set]
        return await asyncio.gather(*map(turns.run, works), return_exceptions=True)

    failed, stuck, _ = asyncio.run(crowd())
    assert isinstance(failed, ZeroDivisionError)
    assert stuck is True
