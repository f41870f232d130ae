from rima.kernels.grey import to_grey

__all__ = ["to_grey"]
