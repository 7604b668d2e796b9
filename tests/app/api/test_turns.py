import asyncio
import threading

from halfwise.app.api.turns import Turns


def take_all(serve, requests):
    turns = Turns(serve, at_once=1)

    async def crowd():
        return await asyncio.gather(*(turns.take(*pair) for pair in requests), return_exceptions=True)

    return asyncio.run(crowd())


def test_a_stuck_session_gives_up_its_place_and_a_failed_one_too():
    freed = threading.Event()
    works = {"failed": lambda: 1 / 0, "stuck": lambda: freed.wait(20), "last": freed.set}
    failed, stuck, _ = take_all(lambda name, requests: [work() for work in requests], works.items())
    assert isinstance(failed, ZeroDivisionError)
    assert stuck is True


def test_those_who_wait_for_one_session_are_served_together_each_with_their_own_outcome():
    served, refusal = [], ValueError()

    def serve(session, requests):
        served.append((session, *requests))
        return [refusal if request == 3 else -request for request in requests]

    assert take_all(serve, [("a", 1), ("b", 2), ("a", 3), ("a", 4)]) == [-1, -2, refusal, -4]
    assert served == [("a", 1, 3, 4), ("b", 2)]
