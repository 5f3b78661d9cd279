# Windows' own builds of what the platform layer links, for its tests under Wine.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - reproc
