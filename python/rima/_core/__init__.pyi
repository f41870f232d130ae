from . import geometry, glottis, kernels, simd, threshold

__all__ = ["Refusal", "__version__", "geometry", "glottis", "kernels", "simd", "threshold"]
__version__: str

class Refusal(ValueError): ...
