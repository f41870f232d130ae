import json
from fractions import Fraction

import av
import numpy as np
import pytest

import recordings as write
import rima

FRAMES = write.numbered_frames(12)
OPENHSV = {"Patient": {"Last name": "Zyxwv"}, "Video": {"Frames per second [Hz]": 2000}}


def rate_of(path, **options):
    video = rima.open_video(path, **options)
    return video.fps, video.fps_source


@pytest.mark.parametrize("suffix", [".mkv", ".mov"])
@pytest.mark.parametrize("rate", [10, 30, 499, 500, 4000, 10_000])
def test_a_container_is_believed_from_500_on(tmp_path, suffix, rate):
    path = write.write_video(tmp_path / f"a{suffix}", FRAMES, "rawvideo", rate=rate)
    assert rate_of(path) == ((rate, "container") if rate >= 500 else (None, None))


def test_the_600_that_ffmpeg_puts_in_place_of_a_high_rate_is_not_believed(tmp_path):
    path = tmp_path / "a.avi"
    assert rate_of(write.write_video(path, FRAMES, rate=600)) == (600, "container")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("png", rate=4000, width=32, height=24, pix_fmt="gray")
        for number, frame in enumerate(FRAMES):
            for packet in stream.encode(av.VideoFrame.from_ndarray(frame, format="gray")):
                packet.pts, packet.dts, packet.time_base = number, number, Fraction(1, 600)
                container.mux(packet)
    with av.open(str(path)) as container:
        assert container.streams.video[0].average_rate == 600
    assert rate_of(path) == (None, None)


def test_a_fine_clock_is_not_a_capture_rate(tmp_path):
    times = list(range(0, 480, 40))
    video = rima.open_video(write.write_video(tmp_path / "a.avi", FRAMES, rate=1000, times=times))
    assert (len(video), video.fps) == (12, None)


@pytest.mark.parametrize("name", ["a.avi", "a.mov", "a.mkv"])
def test_dropped_frames_leave_the_rate_unknown(tmp_path, name):
    times = [*range(6), *range(9, 15)]
    video = rima.open_video(
        write.write_video(tmp_path / name, FRAMES, "libx264", rate=1000, times=times)
    )
    assert (len(video), video.fps) == (12, None)
    assert "dropped" in video.notes[0]


def test_the_user_comes_before_a_sidecar_and_that_before_the_container(tmp_path):
    path = write.write_video(tmp_path / "a.b.avi", FRAMES, rate=1000)
    (tmp_path / "a.b.META").write_text('{"Sampling rate (Hz)": 4000}')
    assert rate_of(path) == (4000, "sidecar")
    assert rate_of(path, fps=8000) == (8000, "user")


@pytest.mark.parametrize("name", ["a.mkv", "a_lossless.mkv"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_openhsv_gives_its_rate_and_nothing_else(tmp_path, name, encoding):
    (tmp_path / "a.meta").write_text(json.dumps(OPENHSV), encoding)
    video = rima.open_video(write.write_video(tmp_path / name, FRAMES))
    assert video.fps == 2000
    assert "Zyxwv" not in repr(vars(video))


@pytest.mark.parametrize(
    "text",
    [
        '{"Name": "Zyxwv", "Sampling',
        '{"Sampling rate (Hz)": "Zyxwv"}',
        '{"Sampling rate (Hz)": "4,000"}',
        '{"Sampling rate (Hz)": -1}',
        '{"Sampling rate (Hz)": NaN}',
        '{"Sampling rate (Hz)": true}',
        "[" * 5000,
        "",
    ],
)
def test_a_bad_sidecar_is_named_but_never_quoted(tmp_path, text):
    path = write.write_npy(tmp_path / "a.npy", FRAMES)
    (tmp_path / "a.meta").write_text(text)
    with pytest.raises(ValueError, match=r"a\.meta: .*--fps") as raised:
        rima.open_video(path)
    assert "Zyxwv" not in str(raised.value)
    assert rate_of(path, fps=4000) == (4000, "user")


def test_a_sidecar_without_a_rate_gives_none(tmp_path):
    (tmp_path / "a.meta").write_text('{"Camera": "x", "Video": 3}')
    assert rate_of(write.write_npy(tmp_path / "a.npy", FRAMES)) == (None, None)


def test_photron_headers_divide_the_rate_by_the_save_step(tmp_path):
    assert rate_of(write.write_mraw(tmp_path / "a.mraw", FRAMES, Save_Step=4)) == (1000, "sidecar")
    avi = write.write_video(tmp_path / "b.avi", FRAMES, "rawvideo")
    (tmp_path / "b.cihx").write_bytes(write.cihx_bytes(FRAMES.shape, 6000, step=2))
    assert rate_of(avi) == rate_of(tmp_path / "b.cihx") == (3000, "sidecar")
    folder = write.write_folder(tmp_path / "c", FRAMES, ".bmp")
    (folder / "camera.cih").write_text(write.cih_text(FRAMES.shape, File_Format="Bmp"))
    assert rate_of(folder) == (4000, "sidecar")


def test_cine_timestamps_outrank_its_header(tmp_path):
    path = tmp_path / "a.cine"
    fps, source = rate_of(write.write_cine(path, FRAMES, rate=90_000, times=np.arange(12) / 9000))
    assert (fps, source) == (pytest.approx(9000), "timestamps")
    assert rate_of(write.write_cine(path, FRAMES, times=[])) == (4000, "header")
    bursts = np.r_[0:6, 100:106] / 4000
    assert rate_of(write.write_cine(path, FRAMES, times=bursts)) == (None, None)


def test_the_real_cine_whose_header_is_ten_times_off(data):
    fps, source = rate_of(data / "formats" / "pims" / "cine_781.cine")
    assert (fps, source) == (pytest.approx(9000, rel=1e-3), "timestamps")


@pytest.mark.parametrize("fps", [0, -5, float("nan"), float("inf")])
def test_a_senseless_rate_is_refused(tmp_path, fps):
    with pytest.raises(ValueError, match="fps must be a positive number"):
        rima.open_video(write.write_npy(tmp_path / "a.npy", FRAMES), fps)
