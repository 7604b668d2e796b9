from halfwise.app.api.inputs import Here, owner_router
from halfwise.app.schemas.picture import PoolPicture
from halfwise.app.services.picture import picture_of

router = owner_router("Model")


@router.get("/sessions/{session_id}/picture")
def get_picture(here: Here, session_id: str) -> PoolPicture:
    """A sample of the items in two dimensions, with the boundary and the band of doubt around it."""
    return picture_of(here, session_id)
