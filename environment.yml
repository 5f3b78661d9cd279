# What every build needs. The launcher adds env/cuda.yml on machines with an NVIDIA driver.
# Mesa stays out: it could hide the user's own OpenGL driver.
name: motes
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=1.11 # GCC 14 on Linux, the newest that CUDA 12.9 accepts
  - sysroot_linux-64<=2.34 # [linux-64] A newer one would tie the archive and the wheel to a newer glibc
  - sysroot_linux-aarch64<=2.34 # [linux-aarch64]
  - cmake>=3.25
  - ninja
  - ccache
  - pkg-config
  - imgui=1.92.3
  - implot=0.17
  - glfw>=3.4
  - glad=0.1 # [not linux-aarch64]
  - glad2-cmake # [linux-aarch64] Version 1 has no build there, and version 2 needs Python
  - glm
  - libgl-devel # [linux]
  - libegl-devel # [linux]
  - libopengl-devel # [linux]
  - wgpu-native=27
  - webgpu-headers=0.0.0.2024.11.12.bac5208 # the revision that wgpu-native 27 implements
  - libhwy>=1.2
  - cli11>=2.4
  - tomlplusplus
  - nlohmann_json
  - fmt
  - fast_float
  - assimp
  - hdf5
  - libpng
  - zlib
  - reproc-cpp
  - utfcpp
  - cpp-httplib=0.43 # [not osx-arm64] The server overrides parts of it that change between versions
  - libjpeg-turbo
  - font-ttf-ubuntu
  - gtest
