from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import Field, Json

from halfwise.app.api.inputs import Here, Page, RequestKey, owner_router
from halfwise.app.api.transfers import name_of
from halfwise.app.pools.options import PoolOptions, Role
from halfwise.app.schemas.pools import Pool, PoolPage
from halfwise.app.services import pools

router = owner_router("Pools")
uploads = owner_router("Pools")


class Upload(PoolOptions):
    file: UploadFile
    """CSV, TSV, xlsx, Parquet, JSON Lines, .npy or libsvm."""
    roles: Json[dict[str, Role]] = Field("{}", validate_default=True)
    """As JSON, the role of any other column. A name that ends in * stands for all that start so."""


@uploads.post("/pools", status_code=201)
def upload_pool(
    here: Here, form: Annotated[Upload, Form(media_type="multipart/form-data")], key: RequestKey = None
) -> Pool:
    """Make a pool of a file. The file is checked at once; a large one is then prepared in the background."""
    options = PoolOptions(**{name: getattr(form, name) for name in PoolOptions.model_fields})
    return pools.upload(here, form.file.file, name_of(form.file), options, key)


@router.post("/pools/{pool_id}/copies", status_code=201)
def copy_pool(here: Here, pool_id: str, body: PoolOptions, key: RequestKey = None) -> Pool:
    """Make a new pool of the same rows, with other roles for the columns."""
    return pools.copy(here, pool_id, body, key)


@router.get("/pools")
def list_pools(here: Here, page: Page) -> PoolPage:
    """Newest first."""
    return pools.listing(here, page.limit, page.offset)


@router.get("/pools/{pool_id}")
def get_pool(here: Here, pool_id: str) -> Pool:
    return pools.get(here, pool_id)


@router.delete("/pools/{pool_id}", status_code=204)
def delete_pool(here: Here, pool_id: str, sessions_too: bool = False) -> None:
    """Delete the pool's rows for good. It is refused while sessions use it, unless they are to go too."""
    pools.delete(here, pool_id, sessions_too=sessions_too)
