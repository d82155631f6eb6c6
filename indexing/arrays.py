"""The types of the NumPy arrays that an index works with."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
TextVectors = dict[str, Floats]  # by the text that each stands for
