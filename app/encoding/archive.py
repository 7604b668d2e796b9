"""Named arrays as one file: NumPy's .npz, without pickles."""

import io
import zipfile

import numpy as np

from halfwise.core.arrays import State
from halfwise.core.errors import InvalidInput, TooLarge

MAX_BYTES = 2**30


def pack(state: State) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **state)
    return file.getvalue()


def unpack(data: bytes) -> State:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) <= MAX_BYTES:
                return {
                    name.removesuffix(".npy"): np.lib.format.read_array(
                        archive.open(name), allow_pickle=False
                    )
                    for name in archive.namelist()
                }
    except Exception as error:  # damage shows as errors of any class
        raise InvalidInput(
            f"The file is no Halfwise model, or is damaged ({error}). Export it again."
        ) from None
    raise TooLarge(f"The model unpacks to more than the limit of {MAX_BYTES:,} bytes.")
