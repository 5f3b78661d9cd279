# For the Python module: `./motes python`. It is compiled with the tools of environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - nanobind
  - scikit-build-core
  - pip
  - patchelf # [linux]
  - pyelftools # [linux]
  - numpy
  - pandas
  - matplotlib-base
  - ipykernel
