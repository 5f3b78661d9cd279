"""HDF5 against h5py and yt, in both directions."""

import json

import numpy as np
import pytest

import motes

h5py = pytest.importorskip("h5py")
pytestmark = pytest.mark.filterwarnings("ignore::motes.MotesWarning")


def write_part(path, first, count, parts=1, **storage):
    """Halo particles with their mass in the header, and one star with its own."""
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update(MassTable=[0, 0.5, 0, 0, 0, 0], NumFilesPerSnapshot=parts, Time=0.0)
        ids = np.arange(first, first + count, dtype=np.uint64)
        file.create_dataset("PartType1/Coordinates", data=np.outer(ids, [1, 2, 3]).astype(">f4"), **storage)
        file["PartType1/Velocities"] = np.ones((count, 3))
        file["PartType1/ParticleIDs"] = ids
        file["PartType4/Coordinates"] = [[-1.0 - first, 0, 0]]
        file["PartType4/Velocities"] = [[0.0, 0, 0]]
        file["PartType4/Masses"] = [3.0]


def test_parts_are_joined_whichever_is_named(tmp_path):
    for part in range(2):
        write_part(tmp_path / f"snap.{part}.hdf5", 33 * part, 33, parts=2, compression="gzip")
    for name in ("snap.0.hdf5", "snap.1.hdf5", "snap.hdf5", "snap"):
        sim = motes.Sim(file=tmp_path / name, backend="cpu")
        assert (sim.n, sim.mass.sum()) == (68, 39)
        np.testing.assert_array_equal(sim.position[sim.field("group") == 1], np.outer(range(66), [1, 2, 3]))
    (tmp_path / "snap.1.hdf5").unlink()
    with pytest.raises(ValueError, match=r"part \.1 of its 2"):
        motes.Sim(file=tmp_path / "snap.0.hdf5", backend="cpu")


def test_datasets_decide_the_count_and_units_decide_g(tmp_path, command):
    write_part(tmp_path / "a.hdf5", 0, 5)
    with h5py.File(tmp_path / "a.hdf5", "a") as file:
        file["Header"].attrs.update(NumPart_Total=[0, 4e9, 0, 0, 0, 0], NumPart_ThisFile=[0, 4e9, 0, 0, 0, 0])
        file["Header"].attrs.update(UnitLength_in_cm=100.0, UnitMass_in_g=1000.0, UnitVelocity_in_cm_per_s=100.0)
    info = json.loads(command("info", "a.hdf5", "--json").stdout)
    assert info["n"] == 6 and info["parameters"]["G"] == pytest.approx(6.6743e-11, rel=1e-12, abs=0)
    assert any("they decide" in warning["text"] for warning in info["warnings"])


@pytest.mark.parametrize("way", ["link", "soft link", "virtual", "external storage", "unwritten"])
def test_data_that_is_not_in_the_file_is_refused(tmp_path, way):
    other = str(tmp_path / "other.hdf5")
    write_part(other, 0, 5)
    name = "PartType1/Coordinates"
    with h5py.File(tmp_path / "a.hdf5", "w") as file:
        if way == "link":
            file["PartType1"] = h5py.ExternalLink(other, "PartType1")
        elif way == "soft link":
            file["door"] = h5py.ExternalLink(other, "PartType1")
            file[name] = h5py.SoftLink("/door/Coordinates")
        elif way == "virtual":
            layout = h5py.VirtualLayout((5, 3), "f4")
            layout[:] = h5py.VirtualSource(other, name, (5, 3))
            file.create_virtual_dataset(name, layout)
        elif way == "external storage":
            file.create_dataset(name, (5, 3), "f4", external=[(other, 0, 60)])
        else:
            file.create_dataset(name, (10**12, 3), "f4", chunks=(64, 3))
    with pytest.raises(ValueError, match="not all written" if way == "unwritten" else "opens no file that"):
        motes.Sim(file=tmp_path / "a.hdf5", backend="cpu")


def test_h5py_and_yt_read_what_is_written(tmp_path):
    sim = motes.Sim("galaxies", n=1025, backend="cpu")
    sim.step(2)
    sim.save(tmp_path / "a.hdf5", fields=["group", "density"])
    with h5py.File(tmp_path / "a.hdf5") as file:
        assert file["Header"].attrs["Time"] == sim.time and file["Header"].attrs["NumPart_Total"].sum() == 1025
        disc = file["PartType2"]
        ids = disc["ParticleIDs"][:]
        np.testing.assert_array_equal(ids, np.flatnonzero(sim.field("group") % 10 == 1))
        np.testing.assert_array_equal(disc["Coordinates"], sim.position[ids])
        np.testing.assert_array_equal(disc["Density"], sim.field("density")[ids])
    data = pytest.importorskip("yt").load(tmp_path / "a.hdf5", bounding_box=[[-1e3, 1e3]] * 3).all_data()
    assert data["all", "particle_mass"].to("code_mass").sum().d == pytest.approx(sim.mass.sum())
    np.testing.assert_allclose(np.sort(data["PartType2", "Coordinates"].d[:, 0]), np.sort(sim.position[ids, 0]))
