"""The largest inputs that rima takes. They are checked on headers, before anything is allocated."""

MAX_FRAME_SIDE = 8192
MAX_FRAMES = 10_000_000
MAX_IMAGE_PIXELS = 2**28
MAX_HEADER_BYTES = 16 * 2**20


def check_frame_size(rows: int, columns: int) -> None:
    """Refuse a frame of a recording that is empty or too large."""
    if min(rows, columns) < 1:
        raise ValueError(f"frames of {rows} x {columns} pixels are empty")
    if max(rows, columns) > MAX_FRAME_SIDE:
        raise ValueError(
            f"frames of {rows} x {columns} pixels are past the limit of {MAX_FRAME_SIDE} a side"
        )


def check_frame_count(frames: int) -> None:
    """Refuse a recording that is empty or too long."""
    if frames < 1:
        raise ValueError("holds no frames")
    if frames > MAX_FRAMES:
        raise ValueError(f"{frames:,} frames are past the limit of {MAX_FRAMES:,}")


def check_image_size(rows: int, columns: int) -> None:
    """Refuse a still image that is too large."""
    if rows * columns > MAX_IMAGE_PIXELS:
        raise ValueError(
            f"{rows} x {columns} pixels are past the limit of {MAX_IMAGE_PIXELS:,} an image"
        )
