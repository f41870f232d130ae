"""From each kind of file to `area.csv`, beside decoding alone; and long files' time and memory.

It writes up to 3 GB at a time into the temporary folder. Files are read from the page cache.
"""

import csv
import io
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import tifffile
from PIL import Image

import rima
import rima.cli
from harness import arguments, publish, race

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import recordings as write

LONG = 20_000
COMMAND = [sys.executable, "-m", "rima"]


def real_frames(data):
    """A real 512x256 clip, there and back again so that it can be repeated."""
    clip = rima.open_video(data / "bagls" / "clips" / "0.mp4")[:]
    return np.concatenate([clip, clip[::-1]])


def repeated(frames, count):
    return np.resize(frames, (count, *frames.shape[1:]))


def encoded(codec, pixels=None, **options):
    """A writer that encodes the clip once and repeats its packets."""

    def writer(path, clip, count):
        once = write.write_video(path.with_stem("once"), clip, codec, pixels, **options)
        with av.open(str(path), "w") as target:
            for start in range(0, count, len(clip)):
                with av.open(str(once)) as source:
                    stream = source.streams.video[0]
                    copy = target.streams[0] if start else target.add_stream_from_template(stream)
                    shift = round(start / stream.average_rate / stream.time_base)
                    for packet in islice(source.demux(stream), min(len(clip), count - start)):
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = copy
                        target.mux(packet)

    return writer


def whole(writer, *options, deep=False):
    return lambda path, clip, count: writer(
        path, repeated(clip * np.uint16(16) if deep else clip, count), *options
    )


def folder_of(suffix):
    def writer(path, clip, count):
        once = sorted(
            write.write_folder(path.with_stem("once"), clip, suffix).iterdir(),
            key=lambda file: int(file.stem.split()[1]),
        )
        path.mkdir()
        for number, file in enumerate(islice(cycle(once), count)):
            (path / f"{number}{suffix}").hardlink_to(file)

    return writer


def with_av(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        converter = av.video.reformatter.VideoReformatter()
        grey = "gray16le" if stream.codec_context.format.name == "gray16le" else "gray"
        for frame in container.decode(stream):
            converter.reformat(frame, format=grey, threads=1).to_ndarray()


def with_pillow(path):
    for file in path.iterdir():
        with Image.open(file) as picture:
            np.asarray(picture)


def with_tifffile(path):
    tifffile.imread(path, key=slice(None), maxworkers=1)


def bytes_alone(path):
    """The quickest plain reading: into one buffer that stays in the processor's cache."""
    buffer = bytearray(2**20)
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass


def zipped_tiff(path, frames):
    write.write_tiff(path, frames, compression="zlib", compressionargs={"level": 1})


FORMATS = [
    ("AVI, raw grey", "a.avi", 6000, whole(write.write_video, "rawvideo"), with_av),
    ("AVI, raw with a palette", "a.avi", 2400, whole(write.write_bitmap_avi), with_av),
    ("AVI, raw colour", "a.avi", 2400, whole(write.write_video, "rawvideo", "bgr24"), with_av),
    ("AVI, MJPEG", "a.avi", 2400, encoded("mjpeg", "yuvj420p", qmin="2", qmax="2"), with_av),
    ("MP4, H.264", "a.mp4", 1800, encoded("libx264", "yuv420p", crf="18"), with_av),
    ("MOV, H.264", "a.mov", 1800, encoded("libx264", "yuv420p", crf="18"), with_av),
    ("MKV, FFV1", "a.mkv", 240, encoded("ffv1"), with_av),
    ("GIF", "a.gif", 600, encoded("gif"), with_av),
    (
        "Phantom cine, 12 bits",
        "a.cine",
        2400,
        whole(lambda path, frames: write.write_cine(path, frames, bits=12), deep=True),
        with_av,
    ),
    ("Photron MRAW, 16 bits", "a.mraw", 2400, whole(write.write_mraw, deep=True), bytes_alone),
    (
        "Photron MRAW, 12 packed",
        "a.mraw",
        1200,
        whole(write.write_mraw, 12, deep=True),
        bytes_alone,
    ),
    ("TIFF stack", "a.tif", 6000, whole(write.write_tiff), with_tifffile),
    ("TIFF stack, deflate", "a.tif", 600, whole(zipped_tiff), with_tifffile),
    ("Folder of PNG", "a", 600, folder_of(".png"), with_pillow),
    ("Folder of BMP", "a", 1800, folder_of(".bmp"), with_pillow),
    ("Folder of JPEG", "a", 1800, folder_of(".jpg"), with_pillow),
    (".npy", "a.npy", 6000, whole(write.write_npy), np.load),
]
READERS = {
    with_av: "av",
    with_pillow: "Pillow",
    with_tifffile: "tifffile",
    bytes_alone: "bytes only",
    np.load: "NumPy",
}


def fresh_output(path):
    return tempfile.mkdtemp(prefix="out", dir=path.parent)


def check_areas(path, frames):
    """Every run on this file must have written the areas of its frames in memory."""
    expected = rima.segment_glottis(frames).area
    tables = list(path.parent.glob("out*/a/area.csv"))
    assert tables and np.nanmax(expected) > 0
    for table in tables:
        rows = csv.DictReader(io.StringIO(table.read_text()))
        np.testing.assert_array_equal([float(row["area_px"] or "nan") for row in rows], expected)


def format_row(clip, name, file, count, writer, reader):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file)
        writer(path, clip, count)

        def to_areas():
            with redirect_stdout(io.StringIO()), suppress(SystemExit):
                rima.cli.main(["glottis", str(path), "--no-report", "-o", fresh_output(path)])

        ours, alone = race(to_areas, lambda: reader(path), seconds=0)
        check_areas(path, rima.open_video(path)[:])
    rates = f"{count / ours:,.0f}", f"{count / alone:,.0f} ({READERS[reader]})"
    return name, f"{count:,}", *rates, f"{alone / ours:.2f}x"


def run(*words):
    subprocess.run([*COMMAND, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def peak_megabytes(path):
    """A small process starts the command, since a child's peak includes its parent's."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [*COMMAND, "glottis", path, "--fps", "4000", "-o", fresh_output(path)]
    printed = subprocess.check_output([sys.executable, "-c", measure, *words])
    return int(printed.split()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e6


def memory_row(name, path, write_frames):
    """It writes the long file at `path`."""
    peaks = []
    for file, count in ((path.with_stem("tenth"), LONG // 10), (path, LONG)):
        write_frames(file, count)
        peaks.append(peak_megabytes(file))
    return name, *(f"{peak:.0f} MB" for peak in peaks), f"{peaks[1] / peaks[0]:.2f}x"


def long_row(name, path, frames):
    options = ["--fps", 4000, "--no-report", "-o"]
    command, start, reading, segmenting = race(
        lambda: run("glottis", path, *options, fresh_output(path)),
        lambda: run("info", path.with_stem("short")),
        lambda: bytes_alone(path),
        lambda: rima.segment_glottis(frames),
        seconds=0,
    )
    times = (f"{seconds:.2f} s" for seconds in (command, start, reading, segmenting))
    return name, *times, f"{command / (start + reading + segmenting):.2f}x"


def long_tables(clip):
    frames, times, peaks = repeated(clip, LONG), [], []
    for name, file, write_frames in [
        (
            "AVI, raw grey",
            "a.avi",
            lambda path, count: write.write_video(path, frames[:count], "rawvideo"),
        ),
        ("TIFF stack", "a.tif", lambda path, count: write.write_tiff(path, frames[:count])),
        (".npy", "a.npy", lambda path, count: write.write_npy(path, frames[:count])),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, file)
            write_frames(path.with_stem("short"), 10)
            peaks.append(memory_row(name, path, write_frames))
            times.append(long_row(name, path, frames))
            check_areas(path, frames)
    with tempfile.TemporaryDirectory() as folder:
        h264 = encoded("libx264", "yuv420p", crf="18", bf="0")
        path = Path(folder, "a.mp4")
        peaks.append(memory_row("MP4, H.264", path, lambda path, count: h264(path, clip, count)))
    return times, peaks


def main():
    options = arguments(__doc__)
    clip, how = real_frames(options.data), {"write": options.write, "timed": True}
    header = ["Format", "Frames", "To area.csv, frames/s", "Decoding alone, frames/s", "Ratio"]
    publish("files-formats", header, [format_row(clip, *entry) for entry in FORMATS], **how)
    times, peaks = long_tables(clip)
    header = ["Format", "Whole command", "Start-up", "Reading", "Segmenting", "Command / their sum"]
    publish("files-long", header, times, **how)
    header = ["Format", f"{LONG // 10:,} frames", f"{LONG:,} frames", "Ratio"]
    publish("files-memory", header, peaks, **how)


if __name__ == "__main__":
    main()
