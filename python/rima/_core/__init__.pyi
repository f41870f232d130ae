from . import geometry, glottis, kernels, simd, threshold

__all__ = ["__version__", "geometry", "glottis", "kernels", "simd", "threshold"]
__version__: str
