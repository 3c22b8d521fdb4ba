"""Times a NumPy expression for numpy.lua.

Usage: numpy_expression.py rounds expression name,type,path,length[,length...]...
Prints the median seconds of a call, and the sum of its result.
"""

import statistics
import sys
import timeit

import numpy as np

rounds, expression, *inputs = sys.argv[1:]
names = {"np": np}
for name, kind, path, *shape in (text.split(",") for text in inputs):
    dtype = bool if kind == "bool" else f"{kind[0]}{int(kind[1:]) // 8}"
    names[name] = np.fromfile(path, dtype).reshape([int(length) for length in shape])
times = timeit.repeat(expression, number=1, repeat=int(rounds), globals=names)
print(statistics.median(times), np.sum(eval(expression, names), dtype=np.float64))
