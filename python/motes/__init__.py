"""Motes, a particle simulator that shows where a frame's time goes.

>>> sim = motes.Sim(scene="plummer", n=10_000)
>>> sim.step(100)
>>> sim.position, sim.total_energy, sim.timings["kernel"]
"""

from ._core import __version__
from ._display import LiveView, Picture
from ._sim import Parameters, Sim, View
from ._sweep import sweep
from ._values import MotesWarning

__all__ = ["LiveView", "MotesWarning", "Parameters", "Picture", "Sim", "View", "__version__", "sweep"]
