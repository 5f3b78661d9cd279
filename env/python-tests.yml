# Added to python.yml for the module's tests: they run the notebooks, and read saved files with other programs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytest
  - nbclient
  - h5py
  - yt
