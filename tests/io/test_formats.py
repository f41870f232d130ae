import json
import shutil
import threading

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

import recordings as write
import rima
from recordings import LOSSLESS, LOSSLESS_DEEP, numbered_frames
from rima.io.container import ContainerVideo

CASES = [(name, 8) for name in LOSSLESS] + [(name, 12) for name in LOSSLESS_DEEP]


def decoded_by_av(path, format="gray"):
    with av.open(str(path)) as container:
        return np.stack([frame.to_ndarray(format=format) for frame in container.decode(video=0)])


@pytest.mark.parametrize("shape", [(24, 32), (22, 27)])
@pytest.mark.parametrize(("name", "bits"), CASES)
def test_every_lossless_container_gives_the_same_frames(tmp_path, name, bits, shape):
    frames = numbered_frames(40, shape, bits)
    path = (LOSSLESS if bits == 8 else LOSSLESS_DEEP)[name](tmp_path / name, frames)
    video = rima.open_video(path)
    assert (video.shape, video.dtype, video.notes) == (frames.shape, frames.dtype, [])
    blocks = list(video.blocks(16))
    assert [len(block) for block in blocks] == [16, 16, 8]
    np.testing.assert_array_equal(np.concatenate(blocks), frames, strict=True)
    np.testing.assert_array_equal(np.concatenate(list(video.blocks(5, 19, 99))), frames[19:])
    for index in (0, -1, 27, slice(25, 33), slice(None, None, -7), slice(3, 38, 5), slice(9, 2)):
        np.testing.assert_array_equal(video[index], frames[index], strict=True)
    assert not list(video.blocks(8, 40))


@pytest.mark.parametrize("name", ["raw.avi", "ffv1.mkv", "camera.mraw", "stack.tif", "array.npy"])
@pytest.mark.parametrize("stem", ["Гортань 喉 1", "a%03d.b", "http:x?y#z"])
def test_any_name_works(tmp_path, monkeypatch, name, stem):
    frames = numbered_frames(6)
    path = LOSSLESS[name](tmp_path / f"{stem}.{name.partition('.')[2].upper()}", frames)
    monkeypatch.chdir(tmp_path)
    video = rima.open_video(path.name)
    monkeypatch.chdir(tmp_path.parent)
    np.testing.assert_array_equal(video[:], frames)


def test_content_decides_and_not_the_suffix(tmp_path):
    frames = numbered_frames(6)
    path = write.write_video(tmp_path / "a.mkv", frames).rename(tmp_path / "a.avi")
    np.testing.assert_array_equal(np.asarray(rima.open_video(path)), frames)


@pytest.mark.parametrize(
    ("name", "writer"),
    [
        ("a.avi", write.write_bitmap_avi),
        ("a.mkv", lambda path, frames: write.write_video(path, frames, "ffv1", "bgr0")),
        ("a.npy", write.write_npy),
        ("a.tif", write.write_tiff),
        ("a.mraw", write.write_mraw),
        ("a", write.write_folder),
    ],
)
def test_colour_becomes_grey_by_the_one_rule(tmp_path, name, writer):
    colour = np.random.default_rng(0).integers(0, 256, (6, 9, 14, 3), np.uint8)
    expected = [np.asarray(Image.fromarray(frame).convert("L")) for frame in colour]
    np.testing.assert_array_equal(rima.open_video(writer(tmp_path / name, colour))[:], expected)


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mov"])
def test_tags_in_latin_1_do_no_harm(tmp_path, name):
    frames = numbered_frames(6)
    path = write.write_video(tmp_path / name, frames, "libx264", qp="0", title="Mxller")
    assert path.read_bytes().count(b"Mxller") == 2
    path.write_bytes(path.read_bytes().replace(b"Mxller", "Müller".encode("latin-1")))
    np.testing.assert_array_equal(rima.open_video(path)[:], frames)


@pytest.mark.parametrize("colour", [False, True])
def test_a_bottom_up_avi_is_upright_both_decoded_and_mapped(tmp_path, colour):
    frames = numbered_frames(6, (22, 27))
    path = write.write_bitmap_avi(tmp_path / "a.avi", write.as_colour(frames) if colour else frames)
    decoded = ContainerVideo(path, threads=1)
    mapped = decoded.mapped()
    assert mapped is not decoded
    np.testing.assert_array_equal([decoded[:], mapped[:]], [frames, frames])


def test_a_palette_is_applied(tmp_path):
    palette = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
    frames = numbered_frames(6)
    video = rima.open_video(write.write_bitmap_avi(tmp_path / "a.avi", frames, palette))
    np.testing.assert_array_equal(video[:], rima.kernels.to_grey(palette[frames]))


def test_deep_colour_png_keeps_its_low_bits(tmp_path):
    frames = numbered_frames(3, bits=12)
    for number, frame in enumerate(write.as_colour(frames)):
        encoder = av.CodecContext.create("png", "w")
        encoder.height, encoder.width, encoder.pix_fmt = *frames.shape[1:], "rgb48be"
        picture = av.VideoFrame.from_ndarray(frame, format="rgb48be")
        (packet,) = encoder.encode(picture) + encoder.encode(None)
        (tmp_path / f"{number}.png").write_bytes(bytes(packet))
    np.testing.assert_array_equal(rima.open_video(tmp_path)[:], frames)


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("limited.mkv", "ffv1", "yuv420p", {}),
        ("limited.avi", "rawvideo", "yuyv422", {}),
        ("full.avi", "mjpeg", "yuvj420p", {"qmin": "1", "qmax": "1"}),
    ],
)
def test_luma_is_brought_to_the_full_range(tmp_path, name, codec, pixels, options):
    frames = numbered_frames(8)
    path = write.write_video(tmp_path / name, write.as_colour(frames), codec, pixels, **options)
    assert np.abs(rima.open_video(path)[:].astype(int) - frames).max() <= 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_monochrome_h264_without_a_stated_range_keeps_its_levels(tmp_path, name):
    frames = numbered_frames(8)
    path = write.write_video(tmp_path / name, frames, "libx264", "gray", qp="0")
    np.testing.assert_array_equal(rima.open_video(path)[:], frames)


def test_ten_bit_luma_is_brought_to_the_full_range(tmp_path):
    frames = numbered_frames(8, bits=16)
    path = write.write_video(tmp_path / "a.mkv", write.as_colour(frames), "ffv1", "yuv444p10le")
    video = rima.open_video(path)
    assert video.bit_depth == 10
    assert np.abs(video[:].astype(int) - (frames >> 6)).max() <= 5


@pytest.mark.parametrize(
    ("name", "codec", "rate", "options"),
    [
        ("closed.mp4", "libx264", 25, {"x264-params": "keyint=20:bframes=3:b-adapt=0"}),
        ("open.mp4", "libx264", 4000, {"x264-params": "keyint=20:bframes=3:b-adapt=0:open-gop=1"}),
        ("open.mkv", "libx264", 4000, {"x264-params": "keyint=20:bframes=3:b-adapt=0:open-gop=1"}),
        ("open.avi", "libx264", 25, {"x264-params": "keyint=20:bframes=3:b-adapt=0:open-gop=1"}),
        ("refresh.mp4", "libx264", 25, {"x264-params": "keyint=20:intra-refresh=1:bframes=0"}),
        ("refresh.mkv", "libx264", 25, {"x264-params": "keyint=20:intra-refresh=1:bframes=2"}),
        ("mpeg4.avi", "mpeg4", 25, {"g": "15", "bf": "2"}),
        ("mpeg2.mov", "mpeg2video", 25, {"g": "15", "bf": "2"}),
        ("fast.mkv", "mpeg4", 10_000, {"g": "7"}),
        (
            "pieces.mp4",
            "libx264",
            25,
            {"g": "9", "container_options": {"movflags": "frag_keyframe"}},
        ),
    ],
)
def test_every_start_lands_on_its_frame(tmp_path, name, codec, rate, options):
    frames = numbered_frames(90, (32, 96))
    path = write.write_video(tmp_path / name, frames, codec, "yuv420p", rate=rate, **options)
    video, expected = rima.open_video(path), decoded_by_av(path)
    assert len(video) == 90
    for start in range(90):
        np.testing.assert_array_equal(video[start : start + 2], expected[start : start + 2])


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    frames, times = numbered_frames(60, (32, 48)), list(range(-7, 53))
    path = write.write_video(tmp_path / "a.mp4", frames, "libx264", "yuv420p", times=times, g="12")
    video, expected = rima.open_video(path), decoded_by_av(path)
    assert len(video) == len(expected) == 53
    for start in (0, 3, 30, 52):
        np.testing.assert_array_equal(video[start:], expected[start:])


def test_a_late_range_does_not_decode_what_comes_before(tmp_path):
    frames = numbered_frames(60, (32, 48))
    path = write.write_video(tmp_path / "a.avi", frames, "png")
    data = path.read_bytes().split(b"IDAT")
    data[10] = bytes(len(data[10]) // 2) + data[10][len(data[10]) // 2 :]
    path.write_bytes(b"IDAT".join(data))
    video = rima.open_video(path)
    np.testing.assert_array_equal(video[40:], frames[40:])
    with pytest.raises(ValueError, match=r"a\.avi: is damaged"):
        video[:]


def test_a_declared_count_that_is_too_low_loses_no_frame(tmp_path):
    frames = numbered_frames(20)
    path = write.write_video(tmp_path / "a.avi", frames)
    data = bytearray(path.read_bytes())
    data[data.index(b"strh") + 40] = 5
    path.write_bytes(data)
    np.testing.assert_array_equal(rima.open_video(path)[:], frames)


def test_an_avi_without_its_index_is_read_whole(tmp_path):
    frames = numbered_frames(20)
    path = write.write_video(tmp_path / "a.avi", frames, "rawvideo")
    path.write_bytes(path.read_bytes().rpartition(b"idx1")[0])
    video = rima.open_video(path)
    np.testing.assert_array_equal(video[:], frames)
    np.testing.assert_array_equal(video[15], frames[15])


def test_a_rotated_video_is_turned_as_a_player_shows_it(tmp_path):
    frames = numbered_frames(4)
    path = write.write_video(tmp_path / "a.mov", frames, "png")
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    clockwise = np.array([0, 1 << 16, 0, -(1 << 16), 0], ">i4")
    data[matrix : matrix + 20] = clockwise.tobytes()
    path.write_bytes(data)
    np.testing.assert_array_equal(rima.open_video(path)[:], np.rot90(frames, -1, (1, 2)))


@pytest.mark.parametrize(
    ("options", "turn"),
    [
        ({"flips": (0, 1)}, lambda frames: frames[:, ::-1]),
        ({"flips": (1, 0)}, lambda frames: frames[:, :, ::-1]),
        ({"rotation": 90}, lambda frames: np.rot90(frames, 1, (1, 2))),
    ],
)
def test_a_cine_is_turned_as_its_header_asks_and_says_so(tmp_path, options, turn):
    frames = numbered_frames(4)
    video = rima.open_video(write.write_cine(tmp_path / "a.cine", frames, **options))
    np.testing.assert_array_equal(video[:], turn(frames))
    assert "posterior" in video.notes[0]


def test_a_folder_skips_what_is_no_frame_and_tells_of_gaps(tmp_path):
    frames = numbered_frames(12)
    folder = write.write_folder(tmp_path / "a", frames)
    for name in ("Thumbs.db", "._frame 1.png", ".DS_Store", "notes.txt"):
        (folder / name).write_text("no picture")
    np.testing.assert_array_equal(list(rima.open_video(folder)), frames)
    (folder / "frame 9.png").unlink()
    assert "from frame 8.png to frame 10.png" in rima.open_video(folder).notes[0]


@pytest.mark.parametrize("twin", ["frame 3_seg.png", "frame 3.bmp"])
def test_masks_or_copies_among_the_frames_are_not_taken_for_frames(tmp_path, twin):
    folder = write.write_folder(tmp_path / "a", numbered_frames(6))
    (folder / twin).write_bytes((folder / "frame 3.png").read_bytes())
    with pytest.raises(ValueError, match=f"two pictures of one frame, .*{twin}"):
        rima.open_video(folder)


def test_floats_become_the_levels_that_the_array_would(tmp_path):
    frames = numbered_frames(20) / np.float32(255)
    expected = np.rint(frames.astype(float) / frames.max() * 65535)
    for path in (
        write.write_npy(tmp_path / "a.npy", frames),
        write.write_tiff(tmp_path / "a.tif", frames),
    ):
        np.testing.assert_array_equal(rima.open_video(path)[:], expected)


def test_a_loop_over_the_indices_seldom_seeks(tmp_path, monkeypatch):
    frames, opened = numbered_frames(100), []
    video = rima.open_video(write.write_with_pillow(tmp_path / "a.gif", frames))
    monkeypatch.setattr(av, "open", lambda *a, real=av.open, **k: opened.append(1) or real(*a, **k))
    video[0][...] = 0
    np.testing.assert_array_equal([video[index] for index in range(100)], frames)
    assert 0 < len(opened) < 8
    with pytest.raises(IndexError, match="no frame 100"):
        video[100]


def test_leaving_a_loop_early_ends_the_reading_thread(tmp_path):
    video = rima.open_video(write.write_video(tmp_path / "a.mkv", numbered_frames()))
    before = threading.active_count()
    for _ in video.blocks(4):
        break
    assert threading.active_count() == before


def test_real_cine_files_keep_the_cameras_values(data):
    for name, frames, bits in [("cine_781", 15, 12), ("cine_legacy", 97, 14)]:
        path = data / "formats" / "pims" / f"{name}.cine"
        video = rima.open_video(path)
        assert (len(video), video.bit_depth) == (frames, bits)
        last = np.frombuffer(path.read_bytes()[-video[0].nbytes :], "<u2").reshape(video[0].shape)
        np.testing.assert_array_equal(video[-1], last if name == "cine_781" else last[::-1])
    bayer = rima.open_video(data / "formats" / "pycine" / "chart1.cine")[:]
    assert bayer.shape == (1, 1080, 2048)
    assert 512 < bayer.max() < 1024


def test_real_photron_and_tiff_files(data, tmp_path):
    folder = data / "formats" / "pyMRAW"
    beam = np.fromfile(folder / "beam.mraw", "<u2").reshape(4, 80, 1024)
    np.testing.assert_array_equal(rima.open_video(folder / "beam.cihx")[:], beam)
    ball = rima.open_video(folder / "ball_12bit.mraw")[:].astype(int)
    assert ball.shape == (15, 384, 384)
    # Unpacked in a wrong order, neighbours in a row would differ far more than those in a column.
    assert np.abs(np.diff(ball, axis=2)).mean() < 2 * np.abs(np.diff(ball, axis=1)).mean()
    shutil.copy(folder / "sample_60k_16bit.cih", tmp_path / "a.cih")
    np.zeros((12, 368, 896), np.uint16).tofile(tmp_path / "a.mraw")
    assert rima.open_video(tmp_path / "a.mraw").fps == 60_000 / 36
    stack = data / "formats" / "pims" / "stuck.tif"
    np.testing.assert_array_equal(rima.open_video(stack)[:], tifffile.imread(stack))


def test_real_clips_match_av_and_take_their_rate_from_the_sidecar(data):
    for path in sorted((data / "bagls" / "clips").glob("*.mp4"))[::12]:
        video = rima.open_video(path)
        np.testing.assert_array_equal(video[:], decoded_by_av(path))
        assert video.fps == json.loads(path.with_suffix(".meta").read_text())["Sampling rate (Hz)"]
