from halfwise.app.api.inputs import Here, owner_router
from halfwise.app.schemas.pools import Pool
from halfwise.app.services.demo import demo_pool

router = owner_router("Pools")


@router.post("/demo")
def get_demo_pool(here: Here) -> Pool:
    """A pool of 1,797 handwritten digits, even or odd, with a truth column. It is made only once."""
    return demo_pool(here)
