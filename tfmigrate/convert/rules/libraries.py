"""Names that NumPy and Python have removed since TF1's day, and TF2 no longer runs beside."""

RENAMED = {
    "numpy.float": "float",
    "numpy.int": "int",
    "numpy.str": "str",
    "numpy.object": "object",
    "numpy.float_": "np.float64",
    "numpy.Inf": "np.inf",
    "numpy.infty": "np.inf",
    "numpy.NaN": "np.nan",
    "numpy.product": "np.prod",
    "numpy.alltrue": "np.all",
    "numpy.mat": "np.asmatrix",
}
# Second parameters that have changed their name, and are now given by position.
KEYWORDS = {"numpy.reshape": "newshape"}
