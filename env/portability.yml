# The cross-compiler behind `./motes portability`. Wine comes from the system.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_win-64=14
