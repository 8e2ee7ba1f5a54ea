"""A second implementation of softsim's specification, which checks the first bit for bit.

The public interface is the `softsim-oracle` command and `__version__`. Every module in this package is
internal and may change in any release. "Spec 2.2" and the like are sections of `docs/spec/`.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
