"""Usage: npy_files.py write|judge FOLDER. NumPy's side of npy_spec.lua.

write  saves good/N.npy in every form, each with same/N.npy, which is what tonpy must give for it,
       and bad/NAME for the other things that people save.
judge  loads each N.npy, and fails unless it holds the same array as N.ours.
"""

import gzip
import io
import itertools
import pathlib
import pickle
import sys
import warnings

MISSING_PACKAGE = 77

try:
    import numpy as np
except ImportError:
    sys.exit(MISSING_PACKAGE)

CODES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
SHAPES = [(), (0,), (1,), (37,), (3, 5), (0, 3), (3, 0), (1, 4), (2, 3, 4), (3, 1, 2, 5)]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def as_tonpy(array):
    native = array.astype(array.dtype.newbyteorder("<"))
    if array.dtype.kind == "b":
        native = native.view("u1") != 0
    return saved(np.ascontiguousarray(native))


def good_files():
    generator = np.random.default_rng(1)
    versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
    forms = list(itertools.product(CODES, SHAPES, "<>", "CF"))
    forms.append(("i2", (1100, 3, 331), ">", "F"))  # longer than a piece of the conversion
    for code, shape, byte_order, order in forms:
        dtype = np.dtype(byte_order + code)
        raw = generator.bytes(dtype.itemsize * int(np.prod(shape)))  # with NaNs of every kind
        array = np.frombuffer(raw, dtype).reshape(shape, order=order)
        yield saved(array, next(versions)), as_tonpy(array)


def bad_files():
    archive = io.BytesIO()
    np.savez(archive, a=np.arange(3))
    return {
        "npz": archive.getvalue(),
        "gzip": gzip.compress(saved([1])),
        "pickle": pickle.dumps(np.arange(3)),
        "objects": saved(np.array({"a": 1})),
        "float16": saved(np.zeros(2, "f2")),
        "complex": saved([1j]),
        "strings": saved(["ab"]),
        "bytes": saved([b"ab"]),
        "dates": saved(np.zeros(1, "M8[ns]")),
        "durations": saved(np.zeros(1, "m8[s]")),
        "void": saved(np.zeros(1, "V2")),
        "records": saved(np.zeros(2, [("x", "f4"), ("\u4e00", "i2")])),
        "five_axes": saved(np.zeros((1, 2, 1, 2, 1))),
        "two_arrays": saved([1, 2]) + saved([3]),
        "raw": np.arange(3).tobytes(),
    }


def write(folder):
    for name in "good", "same", "bad":
        (folder / name).mkdir()
    for number, (good, same) in enumerate(good_files(), 1):
        (folder / f"good/{number}.npy").write_bytes(good)
        (folder / f"same/{number}.npy").write_bytes(same)
    for name, content in bad_files().items():
        (folder / "bad" / name).write_bytes(content)
    print(number)


def judge(folder):
    paths = list(folder.glob("*.npy"))
    for path in paths:
        ours = np.load(path.with_suffix(".ours"))
        if as_tonpy(np.load(path)) != as_tonpy(ours):
            sys.exit(f"NumPy reads something else from {path.read_bytes()!r}")
    print(len(paths))


warnings.simplefilter("ignore")  # about version 3.0, and the headers of Python 2
{"write": write, "judge": judge}[sys.argv[1]](pathlib.Path(sys.argv[2]))
