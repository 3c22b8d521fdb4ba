"""Usage: evaluate.py CASES ANSWERS. The Python half of numpy.lua."""

import sys
import warnings

MISSING_PACKAGE = 77

try:
    import numpy as np
except ImportError:
    sys.exit(MISSING_PACKAGE)


def dtype_of(name):
    return np.dtype(bool if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


def name_of(dtype):
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"


def write(answers, value):
    for array in map(np.asarray, value if isinstance(value, tuple) else (value,)):
        words = [name_of(array.dtype), array.nbytes, *array.shape]
        answers.write(" ".join(map(str, words)).encode() + b"\n" + array.tobytes())
    answers.write(b"=\n")


def main(cases, answers):
    warnings.simplefilter("ignore")  # the cases have NaNs and overflows on purpose
    names = {"np": np}
    while line := cases.readline().decode():
        if line.startswith("= "):
            write(answers, eval(line[2:], names))
            names = {"np": np}
        else:
            name, type_name, size, *shape = line.split()
            flat = np.frombuffer(cases.read(int(size)), dtype_of(type_name))
            names[name] = flat.reshape([int(length) for length in shape]).copy()


with open(sys.argv[1], "rb") as cases_file, open(sys.argv[2], "wb") as answers_file:
    main(cases_file, answers_file)
