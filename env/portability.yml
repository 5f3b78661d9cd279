# The other compilers behind `./motes portability`. Wine comes from the system.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_win-64=14
  - clang=22
  - libcxx-devel
  - llvm-openmp
