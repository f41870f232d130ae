import os
import socket
import struct
import tracemalloc

import av
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

import recordings as write
import rima
from recordings import LOSSLESS

FRAMES = write.numbered_frames(30)
FILES = [name for name in LOSSLESS if "." in name]


def read_all(path):
    return np.concatenate(list(rima.open_video(path).blocks(16)))


def assert_refused(path, cause=None):
    with pytest.raises(ValueError, match=cause) as raised:
        read_all(path)
    assert str(raised.value).startswith(str(path.with_suffix("")))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", FILES)
def test_a_cut_off_file_never_passes_as_a_shorter_one(tmp_path, capfd, name):
    path = LOSSLESS[name](tmp_path / name, FRAMES)
    whole = path.read_bytes()
    path.write_bytes(b"")
    assert_refused(path, "empty")
    for size in np.linspace(3, len(whole) - 1, 23).astype(int):
        path.write_bytes(whole[:size])
        try:
            frames = read_all(path)
        except ValueError:
            assert_refused(path)
        else:  # Only an index or padding was lost.
            np.testing.assert_array_equal(frames, FRAMES)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["raw.avi", "ffv1.avi", "ffv1.mkv", "ffv1-fast.mkv", "a.mp4"])
def test_a_file_cut_between_two_frames_is_refused(tmp_path, name):
    path = tmp_path / name
    if name in LOSSLESS:
        LOSSLESS[name](path, FRAMES)
    else:
        write.write_video(path, FRAMES, "png", container_options={"movflags": "faststart"})
    with av.open(str(path)) as container:
        packet = list(container.demux())[28]
        os.truncate(path, packet.pos + packet.size)
    assert_refused(path, "cut off")


@pytest.mark.parametrize("name", ["ffv1.avi", "ffv1.mkv", "png.mov", "h264-rgb.mp4", "big.tif"])
def test_a_hole_in_the_middle_is_noticed(tmp_path, name):
    path = LOSSLESS[name](tmp_path / name, write.numbered_frames(120))
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 2000] = bytes(2000)
    path.write_bytes(data)
    assert_refused(path, "damaged")


@pytest.mark.parametrize("place", [-2, 0], ids=["size", "track"])
def test_a_matroska_block_that_ffmpeg_steps_over_is_no_dropped_frame(tmp_path, place):
    path = LOSSLESS["ffv1.mkv"](tmp_path / "a.mkv", write.numbered_frames(300))
    with av.open(str(path)) as container:
        position = list(container.demux())[40].pos
    data = bytearray(path.read_bytes())
    data[position + place] = 0
    path.write_bytes(data)
    assert_refused(path, "damaged")


def test_a_lost_frame_is_noticed_within_a_range_too(tmp_path):
    path = write.write_video(tmp_path / "a.avi", FRAMES, "png")
    chunks = path.read_bytes().split(b"00dc")
    path.write_bytes(b"00dc".join(chunks[:12]) + b"\xff" * 4 + b"00dc".join(chunks[12:]))
    with pytest.raises(ValueError, match=r"a\.avi: is damaged: frame \d+ is missing"):
        rima.open_video(path)[:20]


@pytest.mark.parametrize("pages", [5, 150])
def test_a_tiff_whose_pages_form_a_loop(tmp_path, pages):
    path = write.write_tiff_pages(tmp_path / "a.tif", write.numbered_frames(pages), metadata=None)
    with tifffile.TiffFile(path) as tiff:
        back, place = tiff.pages[pages - 3].offset, tiff.pages.next_page_offset
    with path.open("r+b") as file:
        file.seek(place)
        file.write(struct.pack("<I", back))
    assert_refused(path, "damaged")


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".cine", ".tif", ".npy", ".gif", ".txt"])
def test_a_mislabelled_file(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_text("These are notes, not frames.\n" * 99)
    assert_refused(path, "not a recording")


def test_what_is_no_recording(tmp_path):
    (tmp_path / "a.BLD").write_bytes(bytes(99))
    assert_refused(tmp_path / "a.BLD", "export the recording as AVI")
    (tmp_path / "a.mraw").write_bytes(bytes(99))
    assert_refused(tmp_path / "a.mraw", "needs its header")
    (tmp_path / "b.cih").write_text(write.cih_text(FRAMES.shape))
    assert_refused(tmp_path / "b.cih", "no b.mraw")
    (tmp_path / "empty").mkdir()
    assert_refused(tmp_path / "empty", "holds no recording")
    os.mkfifo(tmp_path / "pipe.avi")
    assert_refused(tmp_path / "pipe.avi", "not an ordinary file")
    with pytest.raises(FileNotFoundError, match=r"missing\.avi"):
        rima.open_video(tmp_path / "missing.avi")


def test_frames_of_mixed_sizes_or_depths(tmp_path):
    mixed = [*FRAMES[:5], FRAMES[5, :-2], *FRAMES[6:9]]
    assert_refused(write.write_folder(tmp_path / "a", mixed), "mixed sizes: frame 6.png is 22 x 32")
    assert_refused(write.write_tiff_pages(tmp_path / "a.tif", mixed), "mixed sizes: frame 5")
    assert_refused(write.write_with_pillow(tmp_path / "b.tif", mixed), "mixed sizes: frame 5")
    deeper = [*FRAMES[:5], FRAMES[5].astype(np.uint16)]
    assert_refused(write.write_folder(tmp_path / "b", deeper), "mixed depths")

    with av.open(str(tmp_path / "a.avi"), "w") as container:
        stream = container.add_stream("png", rate=25, width=32, height=24, pix_fmt="gray")
        for number, picture in enumerate(sorted((tmp_path / "a").iterdir())):
            packet = av.Packet(picture.read_bytes())
            packet.stream, packet.pts, packet.dts = stream, number, number
            container.mux(packet)
    assert_refused(tmp_path / "a.avi", "mixed sizes: frame 5")


def test_a_damaged_picture_in_a_folder_is_named(tmp_path):
    folder = write.write_folder(tmp_path / "a", FRAMES)
    os.truncate(folder / "frame 7.png", 120)
    assert_refused(folder, "frame 7.png: is damaged")


def test_a_stack_of_channels_and_times_is_ambiguous(tmp_path):
    path = write.write_tiff(tmp_path / "a.tif", FRAMES.reshape(15, 2, 24, 32), imagej=True)
    assert_refused(path, "several axes")


def npy_with_header(path, shape):
    with path.open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(FRAMES.tobytes())
    return path


def test_a_header_that_promises_more_than_the_file_holds(tmp_path):
    promise = "promises 31 frames, but it holds 30"
    assert_refused(npy_with_header(tmp_path / "a.npy", (31, 24, 32)), promise)
    assert_refused(write.write_mraw(tmp_path / "a.mraw", FRAMES, Total_Frame=31), promise)
    assert_refused(write.write_mraw(tmp_path / "a.mraw", FRAMES, Image_Width=30), "does not fit")
    avi = write.write_video(tmp_path / "b.avi", FRAMES)
    (tmp_path / "b.cih").write_text(write.cih_text((31, 24, 32), File_Format="Avi"))
    assert_refused(avi, promise)
    data = bytearray(avi.read_bytes())
    data[data.index(b"strh") + 40] = 31
    (tmp_path / "c.avi").write_bytes(data)
    assert_refused(tmp_path / "c.avi", promise)


def test_sizes_past_the_limits_are_refused_from_the_header(tmp_path):
    assert_refused(npy_with_header(tmp_path / "a.npy", (9, 10**6, 10**6)), "past the limit")
    assert_refused(npy_with_header(tmp_path / "a.npy", (10**12, 2, 2)), "past the limit")
    assert_refused(
        write.write_mraw(tmp_path / "a.mraw", FRAMES, Image_Width=9000), "past the limit"
    )
    wide = np.zeros((5, 2, 9000), np.uint8)
    for name in ("raw.avi", "ffv1.mkv", "stack.tif", "png", "camera.cine", "pillow.gif"):
        assert_refused(LOSSLESS[name](tmp_path / name, wide), "past the limit")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((5, 5), np.uint8), r"shape \(5, 5\)"),
        (np.zeros((5, 5, 5, 2), np.uint8), "shape"),
        (np.zeros((0, 5, 5), np.uint8), "no frames"),
        (np.zeros((5, 5, 5), complex), "complex"),
        (np.full((5, 5, 5), np.nan), "NaN"),
    ],
)
def test_an_array_that_is_no_recording(tmp_path, array, cause):
    assert_refused(write.write_npy(tmp_path / "a.npy", array), cause)


def test_nothing_is_unpickled(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    assert_refused(
        write.write_npy(tmp_path / "a.npy", np.full((1, 1, 1), MakesFolder())), "pickled"
    )
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("suffix", [".m3u8", ".avi", ".mp4"])
def test_a_playlist_opens_nothing_that_it_names(tmp_path, suffix):
    write.write_video(tmp_path / "real.mkv", FRAMES)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in (
            "ffconcat version 1.0\nfile real.mkv\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
        ):
            (path := tmp_path / f"list{suffix}").write_text(text)
            assert_refused(path, "not a recording")
        with pytest.raises(FileNotFoundError):
            rima.open_video(address)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_file_that_shrinks_after_opening(tmp_path):
    video = rima.open_video(path := write.write_npy(tmp_path / "a.npy", FRAMES))
    os.truncate(path, 2000)
    with pytest.raises(ValueError, match="shorter since"):
        video[:]


@st.composite
def damaged(draw, data, places=None):
    """Bytes changed, overwritten with extreme numbers, inserted or cut."""
    data = bytearray(data)
    extremes = [struct.pack("<I", value) for value in (0, 1, 7, 2**31 - 1, 2**31, 2**32 - 1)]
    patches = st.binary(min_size=1, max_size=4) | st.sampled_from([*extremes, b"9" * 30, b"-"])
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.sampled_from(places or range(len(data))))
        patch = draw(patches)
        data[place : place + draw(st.sampled_from([len(patch), len(patch), 0]))] = patch
    return bytes(data[: draw(st.none() | st.none() | st.integers(0, len(data)))])


def frames_or_clear_error(path):
    """The frames, or None after one line that names the file. Either way in little memory."""
    tracemalloc.start()
    try:
        video = rima.open_video(path)
        assert video.fps is None or 0 < video.fps < np.inf
        return np.concatenate(list(video.blocks(16)))
    except ValueError as error:
        assert str(error).startswith(str(path.with_suffix("")))
        assert "\n" not in str(error)
        return None
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 30 * 2**20


@pytest.mark.parametrize("suffix", [".cih", ".cihx"])
@settings(max_examples=200)
@given(data=st.data())
def test_damaged_photron_headers(tmp_path, suffix, data):
    frames = write.numbered_frames(6, bits=12)
    frames.tofile(path := tmp_path / "a.mraw")
    text, xml = write.cih_text(frames.shape).encode(), write.cihx_bytes(frames.shape)
    path.with_suffix(suffix).write_bytes(data.draw(damaged(text if suffix == ".cih" else xml)))
    if (read := frames_or_clear_error(path)) is not None:
        np.testing.assert_array_equal(read, frames)


@settings(max_examples=300)
@given(data=st.data())
def test_damaged_cine_headers_and_timestamps(tmp_path, data):
    path = write.write_cine(tmp_path / "a.cine", FRAMES[:6])
    fields = [*range(4, 84, 4), *(84 + place for place in (140, 142, 756, 768, 884, 896))]
    path.write_bytes(data.draw(damaged(path.read_bytes(), [*fields, *range(10_084, 10_200, 2)])))
    if (read := frames_or_clear_error(path)) is not None:
        assert len(read) == 6


@pytest.mark.parametrize("name", ["array.npy", "stack.tif", "bare.tif", "raw.avi", "ffv1.mkv"])
@given(data=st.data())
def test_damaged_headers_of_other_files(tmp_path, name, data):
    path = LOSSLESS[name](tmp_path / name, FRAMES[:6])
    path.write_bytes(data.draw(damaged(path.read_bytes(), range(260))))
    frames_or_clear_error(path)
