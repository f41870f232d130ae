"""Tables, pictures and pages from the measures."""

from rima.report.overlay import write_overlay
from rima.report.page import write_report
from rima.report.picture import write_waveform_picture
from rima.report.plots import plot_gvg, plot_kymogram, plot_outline, plot_pvg, plot_waveform
from rima.report.summary import write_cycles

__all__ = [
    "plot_gvg",
    "plot_kymogram",
    "plot_outline",
    "plot_pvg",
    "plot_waveform",
    "write_cycles",
    "write_overlay",
    "write_report",
    "write_waveform_picture",
]
