import gzip
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nngp_dashboard.images.idx import IdxError, read_split

PIXELS = bytes(range(232, 256))
IMAGES = struct.pack(">4I", 0x803, 2, 3, 4) + PIXELS
LABELS = struct.pack(">2I", 0x801, 2) + bytes([7, 1])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "name", ["t10k-{}-idx{}-ubyte", "t10k-{}-idx{}-ubyte.gz", "t10k-{}.idx{}-ubyte"]
)
def test_files_are_read_however_they_were_unpacked(tmp_path, pack, name):
    (tmp_path / name.format("images", 3)).write_bytes(pack(IMAGES))
    (tmp_path / name.format("labels", 1)).write_bytes(pack(LABELS))
    images, labels = read_split(tmp_path, "test")
    assert_array_equal(images, np.arange(232, 256).reshape(2, 3, 4))
    assert labels.tolist() == [7, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an IDX file"),
        (b"<html>404</html>", "not an IDX file"),
        (LABELS, "should have 3 axes but has 1"),
        (IMAGES[:10], "cut short inside its header"),
        (IMAGES[:-1], "23 of 24 values"),
        (IMAGES + b"\0", "more than the 24 values"),
        (b"\0\0\x0d" + IMAGES[3:], "type 0x0D"),
        (struct.pack(">4I", 0x803, 2**31, 2**31, 28), "can be read"),
        (struct.pack(">4I", 0x803, 0, 28, 28), "announces 0 values"),
        (struct.pack(">4I", 0x803, 1, 6, 4) + PIXELS, "1 images but .* 2 labels"),
        (gzip.compress(IMAGES, mtime=0)[:-12], "damaged"),
        (gzip.compress(IMAGES, mtime=0)[:-8] + bytes(8), "damaged"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(LABELS)
    with pytest.raises(IdxError, match=f"train-images-idx3-ubyte .*{message}"):
        read_split(tmp_path, "train")


def test_a_wrong_folder_says_what_it_lacks(tmp_path):
    with pytest.raises(IdxError, match="holds neither train-images-idx3-ubyte nor"):
        read_split(tmp_path, "train")
    with pytest.raises(IdxError, match="is not a folder"):
        read_split(tmp_path / "missing", "train")
